"""Words that tell a story from other pages: in titles, addresses, controls and the text itself."""

import re

from newsspider.page.lazy_regex import lazy_regex


def _labels(text: str) -> frozenset[str]:
    return frozenset(label.strip() for label in text.split(","))


# A whole headline that names a page every site has.
SERVICE_TITLE = lazy_regex(
    r"(?:关于|關於)(?:我[们們]|本[站网網]|[^的]{2,8}$)|(?:联系|聯[繫絡系]|加入)(?:我[们們]|方式)"
    r"|.{0,12}(?:简介|簡介|概况|概況|章程|沿革|隐私政策|隱私權政策|服务条款|服務條款|用户协议|招聘信息"
    r"|诚聘英才|使用帮助)"
    r"|(?:版权|版權|免责|免責|法律|隐私|网站)(?:声明|聲明|保护|地图|导航)"
    r"|(?:公司|企业|学校|单位|本站|网站|[产商]品)(?:介绍|文化|详情)"
    r"|广告(?:服务|合作|刊例)|(?:组织|内设)机构|机构(?:设置|职能)|领导(?:班子|分工)|现任领导|常见问题"
    r"|帮助中心|友情链接|投稿(?:须知|指南)"
    r"|(?:用户|会员)?(?:登录|登入|注册|註冊)|意见反馈|留言板|购物车|办事指南"
    r"|.{0,12}(?:日历|日曆|校历|归档|存档)[\d\W年月日]*|.{0,12}搜索结果.{0,12}|服务协议|关于|首页"
    r"|欢迎(?:访问|光临|来到).*"
    r"|about(?: us| me| (?:the|this|our) \w+(?: \w+)?| (?-i:[A-Z])\w+(?: (?-i:[A-Z])\w+){0,2})?"
    r"|contact(?: us| me| details| information| (?:the|our) \w+| (?-i:[A-Z])\w+)?|get in touch|who we are"
    r"|our (?:story|team|mission|history|services)"
    r"|(?:privacy|cookies?|refund|shipping)(?: policy| notice| statement)?"
    r"|terms(?: of \w+| (?:and|&) conditions)?|(?:log|sign) ?(?:in|up)|register|subscribe|careers|jobs"
    r"|advertise(?: with us)?"
    r"|faqs?|frequently asked questions|help|site ?map|search(?: results.*)?"
    r"|(?:\w+ )?calendar(?:\W+(?:for )?(?:\w+ )?[\d\W]+)?|archives?(?:\W.{0,20})?"
    r"|home(?: ?page)?|welcome(?: to(?: \S+){1,4})?|index of .*|(?:tag|category): .*|impressum|kontakt"
    r"|datenschutz\w*|über uns",
    re.I,
)
MISSING_PAGE = lazy_regex(
    r"^(?:error |http )?(?:40[34]|50[023])\W*(?:$|not |error|forbidden|page |file |错误|页面)"
    r"|(?:页面|网页|文章|内容|稿件|信息|新闻|頁面|網頁)(?:可能)?"
    r"(?:不存在|未找到|没有?找到|找不到|已?经?被?删除|已?过期|已下线|走丢|不见了)"
    r"|(?:找不到|未找到|没有找到|无法找到).{0,8}(?:页面|网页|文章|頁面|網頁)|^出错[了啦]"
    r"|访问(?:受限|被拒绝|过于频繁)|^(?:系统|错误)提示|^提示信息"
    r"|^(?:(?:page|file|article|story) )?not found|\bpage (?:was |is )?not (?:found|available)|^access denied"
    r"|^just a moment"
    r"|\b(?:page|article|story)\b[\w '’]{0,40}"
    r"(?:(?:not|n['’]t) (?:exist|be found)|no longer (?:exists|available))"
    r"|(?:not|n['’]t) find (?:the|that|this) page",
    re.I,
)
# A firewall speaks to the visitor about the visit. A story about one does not.
REFUSED_VISIT = lazy_regex(
    r"(?:[您你]的|本次|此次|当前|该)(?:访问|请求|IP|操作|网络).{0,16}(?:拦[截下]|阻[断止]|拒绝|禁止|限制|封禁|异常|威胁|风险)"
    r"|^(?:网站|web|云)?(?:应用)?防火墙$|^(?:访问|请求)已?被?(?:拦截|阻断|禁止)|^安全(?:验证|检查|拦截)$"
    r"|\byou(?:r \w+)? (?:ha(?:ve|s) been|was|are|is) (?:blocked|denied|rejected)"
    r"|^request (?:blocked|rejected)",
    re.I,
)
# The names of an institution's standing pages, and of the sections that hold them.
STANDING_TITLE = lazy_regex(
    r".{0,8}(?:[校院所馆系]史|历史|历程|校[训歌徽风]|历任.{2,4}|领导|致辞|寄语|职[责能]|机构|架构|队伍|标识|一览"
    r"|风光|地图|[院系]设置|交通指南|办公电话)|.{1,12}(?:[处部科室院系馆]|委员会|中心)"
)
EVENT = lazy_regex(
    r"召开|举[行办]|开展|成立|揭牌|启用|调研|访问|到访|走进|参[观加]|赴|荣?获|发布|通知|公告|新闻|动态|\d"
)
STANDING_SECTION = lazy_regex(
    r"(?:[>»›→_|/-]|^)\s?(?:\w{0,4}(?:概[况況览]|简介|簡介)|(?:组织|内设|管理|党政|直属)(?:机构|部门)|机构设置|职能部门"
    r"|关于\w{2,4}|走[进近]\w{2,4}|about(?: us)?)\s?(?:[>»›→_|/-]|$)",
    re.I,
)
CHINESE_REPORTING = lazy_regex(
    r"记者|記者|报道|報[導道]|[日报网社][电讯電訊]|消息|据悉|据了解|據|获悉|表示|指出|强调|強調|宣布|透露"
    r"|介绍说|[日目]前|近日|[昨今][日天]|\d日"
    r"|召开|举[行办]|舉[行辦]|出席|发布|同比|预计|启动|开幕|[说称說稱][，：]"
)
CHINESE_SELLING = lazy_regex(
    r"您|我[们們]的|本公司|我公司|本[站网網]|致力于|成立于|创[办建立]于|始建于|是一[家所个]|欢迎|客户|宗旨"
    r"|敬请"
)
CHINESE_CHATTING = lazy_regex(
    r"楼主|樓主|请问|求助|谢谢|大家|[吧啊呀哈呢吗]|我(?![们們国國省市县区校院局军方])"
)
REPORTING = _labels(
    """said, says, told, according, announced, reported, spokesman, spokesperson, spokeswoman, officials,
    police, minister, government, president, yesterday, monday, tuesday, wednesday, thursday, friday,
    saturday, sunday, he, she, his, her, had, was, were, council, mayor, authorities, percent"""
)
SELLING = frozenset(["you", "your", "you're", "you’re", "you'll", "you’ll", "our", "we", "us"])
CHATTING = frozenset(["i", "i'm", "i’m", "i've", "i’ve", "my", "me", "thanks", "anyone", "hi", "hello"])
STATUTE_CLAUSE = lazy_regex(r"第[一二三四五六七八九十百零]{1,6}[条條]")

# Whole lines, lower-cased and without their numbers and punctuation.
FORUM_CONTROLS = _labels(
    """quote, reply with quote, posts, joined, member, senior member, new member, registered,
    thread starter, messages, reaction score, likes, reputation, join date, post reply, new topic,
    new thread, new posts, forums, forum, members, views, replies, answers, answer, ask question,
    add a comment, improve this answer, sign in to comment, upvote, moderator, op, last post, threads,
    topics, unanswered, view profile, posted, share this post, link to post, original poster, kudos,
    楼主, 樓主, 楼, 樓, 沙发, 板凳, 地板, 只看该作者, 只看楼主, 使用道具, 发表于, 發表於, 积分, 帖子,
    主题, 发帖, 回帖, 引用, 发消息, 注册时间, 返回列表, 电梯直达, 发信人, 回应, 最后回复, 威望, 精华"""
)
SHOP_CONTROLS = _labels(
    """add to cart, add to bag, add to basket, buy now, buy it now, quantity, qty, in stock, out of stock,
    sold out, sku, size, color, regular price, sale price, price, checkout, check out, cart, your cart,
    your cart is empty, continue shopping, shop now, shop all, add to wishlist, wishlist,
    write a review, customer reviews, specifications, quick view, sort by, filters, filter, clear all,
    free shipping, shipping, returns, best sellers, size guide, subtotal, in den warenkorb, 加入购物车,
    加入購物車, 立即购买, 立即購買, 购物车, 库存, 库存件, 数量, 商品详情, 商品评价, 规格参数, 价格,
    售价, 市场价, 销量, 包邮, 商品编号, 产品参数, 在线订购"""
)
SALES_CONTROLS = _labels(
    """get started, get a quote, request a quote, get a free quote, book a demo, request a demo,
    get a demo, contact sales, start free trial, free trial, pricing, our services, services,
    solutions, case studies, testimonials, learn more, book now, apply now, get in touch, industries,
    faq, faqs, frequently asked questions, how it works, why choose us, our work, 立即咨询, 在线咨询,
    免费试用, 解决方案, 产品中心, 成功案例, 客户案例, 了解更多"""
)
MANUAL_CONTROLS = _labels(
    """on this page, edit this page, edit on github, was this page helpful, was this helpful,
    table of contents, docs, documentation, api reference, reference, getting started, installation,
    quickstart, parameters, syntax, examples, example, see also, tutorials, tutorial, changelog,
    release notes, overview, prerequisites, next steps, usage, guides, 快速开始, 开发文档, 参数说明"""
)

FORUM_SOFTWARE = lazy_regex(
    r"discourse|discuz|phpbb|phpwind|vbulletin|xenforo|mybb|invision|flarum|nodebb|vanilla", re.I
)
# In the class or id of the elements that hold the text.
FORUM_CONTAINER = lazy_regex(
    r"topic|thread|forum|postbit|postlist|postmessage|message|reply|question|answer|tweet|bbs|\bt_f"
)
STORY_CONTAINER = lazy_regex(r"article|news|story|trs_|zoom|\bart_|entry-content")
FORUM_TITLE = lazy_regex(
    r"(?:forums?|community|discussions?|stack (?:exchange|overflow)|论坛|論壇|社区|贴吧|小组)(?! ?[^\W_])"
    r"|bbs",
    re.I,
)
FORUM_ADDRESS = lazy_regex(
    r"[/.](?:forums?|bbs|community|discuss\w*|(?:show|view)?threads?|(?:view|show)topic|questions?|t|boards?"
    r"|tieba|club|comments|status|group/topic)[/.-]"
)
CATALOGUE_ADDRESS = lazy_regex(
    r"[/.](?:products?|shop|store|goods|collections?|services?|solutions?|docs|documentation|manual|reference"
    r"|wiki"
    r"|about(?:-?us)?|contact(?:-?us)?|help|support|pricing|search|tags?|calendar"
    r"|list(?:_[\d_]+|\d*))(?:[/.?]|$)"
)
# A folder without a story's number, or any folder of a special (专题). Chinese stories have no slugs.
SECTION_ADDRESS = lazy_regex(
    r"//[^/]+(?:/[^/]+)*/[a-z_]+\d{0,2}/(?:index(?:\.\w+){1,2})?$"
    r"|/(?:z|zt\w{0,3}|zhuanti|specials?)/(?:[\w/-]*|.*/index\.\w+)$"
)
STORY_ADDRESS = lazy_regex(
    r"/t?20\d\d[-/_]?[01]\d|/(?:news|articles?|art|stor(?:y|ies)|content|info)[/_-].*(?:\d{3}|-\w+-)"
)
