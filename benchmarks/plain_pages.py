"""Small generated pages, as a school, an office or a test site has them. The corpus has next to none."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    """Each field holds alternatives separated by bars."""

    sites: str
    channels: str
    headlines: str
    bare_headlines: str
    reports: str
    bland: str
    datelines: str
    credits: str
    service_titles: str
    service_text: str
    introductions: str
    missing_titles: str
    missing_text: str
    chat: str
    forum_labels: str
    shop_labels: str
    goods: str
    calendars: str


CHINESE = Phrases(
    sites="青禾日报|临溪县人民政府|南岭职业学院|示例新闻网|测试站",
    channels="经济新闻|本地要闻|科技|通知公告|校园动态|行业资讯|体育|最新文章|新闻列表 第2页"
    "|今日要闻与深度报道汇总",
    headlines="临溪大桥提前两个月通车|我校学生在全省技能大赛中获奖|前三季度全县茶叶出口增长两成"
    "|老城区新增三处口袋公园"
    "|芯片厂二期投产|县领导调研秋粮收购工作|暴雨致山区两条公路中断，抢修正在进行|关于调整公交线路的通知",
    bare_headlines="第3篇报道|测试新闻12|经济新闻 7|第一条新闻|故事五|大桥通车",
    reports="记者昨日从县交通局获悉，工程已于本月完成验收。|负责人表示，下一步将继续扩大覆盖范围。"
    "|5月6日，活动在图书馆报告厅举行。"
    "|据了解，全年产量预计同比增长百分之八。|会议强调，各部门要按期完成整改。",
    bland="新的线路全长十二公里，沿途设站九座。|附近居民出行时间缩短了一半。"
    "|这是正文的一个段落，用来说明事情的经过。"
    "|相关工作仍在有序推进，后续安排将另行公布。|市场总体运行平稳，主要指标好于上年。|我们将继续关注此事。",
    datelines="2024-05-{day:02} 09:30|2023年11月{day}日|发布时间：2024-03-{day:02}|2022/7/{day} 16:05",
    credits="|| 来源：青禾日报| 来源：办公室 作者：林晓| 作者：周远 点击：56",
    service_titles="关于我们|联系我们|学校简介|版权声明|隐私政策|用户登录|广告服务|机构设置",
    service_text="本站创办于2003年，致力于为读者提供及时的本地信息。|如果您有意见或建议，欢迎与我们联系。"
    "|地址：临溪县解放路18号"
    "|电话：0555-1234567|未经书面许可，任何单位不得转载。|编辑部现有记者和编辑四十人，设有六个部门。"
    "|学校占地六百亩，在校学生八千余人。",
    introductions="本栏目汇集最新的消息，每天更新。|欢迎访问，请选择下面的栏目。"
    "|共有120条记录，每页显示20条。",
    missing_titles="404|页面不存在|出错了|提示信息|青禾日报",
    missing_text="很抱歉，您访问的页面不存在或已被删除。|文章已删除，5秒后返回首页。"
    "|没有找到您要的页面，请检查网址是否正确。",
    chat="请问大家有没有去过那边的？我想周末去看看。|谢谢楼主，我也想知道啊。|我上个月去过，感觉还不错吧。"
    "|顶一下，等消息。",
    forum_labels="楼主|只看该作者|积分：230|帖子：41|引用|2楼",
    shop_labels="加入购物车|立即购买|价格：￥128.00|库存：36件|商品详情",
    goods="高山绿茶礼盒装 250克 新茶|不锈钢保温杯",
    calendars="2024年{day}月|活动日历|日历 2031-{day:02}|2025年3月{day}日|{day}月活动安排",
)
ENGLISH = Phrases(
    sites="The Harbour Post|Millbrook Council|Northfield College|Example News",
    channels="Business News|Local|Technology|Latest stories|Sport|Press releases|News, page 2"
    "|All the latest from our region",
    headlines="Harbour bridge opens two months early|Students win regional robotics final"
    "|Tea exports rise by a fifth"
    "|Storm closes two mountain roads as crews work through the night|Library extends hours",
    bare_headlines="Story 3|Article number 12|Bridge opens|Test story",
    reports="The council said on Monday that the work was complete. "
    "|Officials announced a review of the scheme. "
    "|She told reporters that more funding would follow. "
    "|Output rose eight percent, according to the report. ",
    bland="The new line is twelve kilometres long and has nine stops. |Journeys now take half as long. "
    "|This is a paragraph of the text, and it describes the event. "
    "|Work continues, and details will follow. ",
    datelines="2024-05-{day:02} 09:30|March {day}, 2023|Published {day} June 2024|2022-07-{day:02}",
    credits="|| By Ada Marsh| Source: Harbour Wire",
    service_titles="About us|Contact|Contact us|Privacy policy|Terms of use|Sign in|About",
    service_text="We have served our readers since 2003. |If you have a question, please write to us. "
    "|Phone: 555 0100"
    "|The newsroom has forty reporters and editors. |Nothing here may be copied without permission. ",
    introductions="This section gathers the latest items and is updated daily. |Choose a section below. ",
    missing_titles="404|Page not found|Oops|Error|The Harbour Post",
    missing_text="Sorry, the page you asked for does not exist. |This article is no longer available. ",
    chat="Hi, has anyone tried this? I am not sure about my setup. |Thanks, I had the same problem. "
    "|Works for me. ",
    forum_labels="Quote|Posts: 41|Joined: 2019|Senior Member|Post reply",
    shop_labels="Add to cart|Buy now|Price: $24.00|In stock|Quantity",
    goods="Mountain green tea gift box, 250 g|Steel flask",
    calendars="March 20{day}5|Calendar|Calendar 2031-{day:02}|2025-03-{day:02}|Events in week {day}",
)


class Writer:
    """Each public method gives a page's headline and what stands below it."""

    def __init__(self, phrases: Phrases, chance: random.Random) -> None:
        self.words = phrases
        self.chance = chance

    def story(self) -> tuple[str, str]:
        headline = self._pick(self.words.bare_headlines if self._maybe(0.25) else self.words.headlines)
        sentences = self.words.bland if self._maybe(0.4) else f"{self.words.reports}|{self.words.bland}"
        related = self._links(self.chance.randint(1, 8)) if self._maybe(0.4) else ""
        return headline, f"{self._dateline()}<div>{self._paragraphs(sentences, 1, 5)}</div>{related}"

    def undated_story(self) -> tuple[str, str]:
        sentences = self.words.bland if self._maybe(0.3) else f"{self.words.reports}|{self.words.bland}"
        related = self._links(3) if self._maybe(0.3) else ""
        return self._pick(self.words.headlines), f"<div>{self._paragraphs(sentences, 2, 5)}</div>{related}"

    def picture_story(self) -> tuple[str, str]:
        pictures = "".join(
            f'<p><img src="/photo{number}.jpg"></p><p>{self._pick(self.words.headlines)}</p>'
            for number in range(self.chance.randint(1, 4))
        )
        return self._pick(self.words.headlines), f"{self._dateline()}<div>{pictures}</div>"

    def link_list(self) -> tuple[str, str]:
        opening = self._paragraphs(self.words.introductions, 1, 1) if self._maybe(0.4) else ""
        headline = self._pick(f"{self.words.channels}|{self.words.sites}")
        return headline, opening + self._links(self.chance.randint(2, 25))

    def summary_list(self) -> tuple[str, str]:
        ending, dated, tag = self._pick("|…"), self._maybe(0.6), self._pick("h2|h3|div")
        rows = "".join(
            f'<div><{tag}><a href="/{number}">{self._pick(self.words.headlines)}</a></{tag}>'
            f"{self._dateline() if dated else ''}"
            f"<p>{self._pick(self.words.reports)}{self._pick(self.words.bland)}{ending}</p></div>"
            for number in range(self.chance.randint(3, 12))
        )
        return self._pick(self.words.channels), rows

    def portal(self) -> tuple[str, str]:
        boxes = [self._links(self.chance.randint(5, 12)) for _ in range(self.chance.randint(3, 12))]
        for _ in range(self.chance.randint(1, 2)):
            link = f'<h2><a href="/1">{self._pick(self.words.headlines)}</a></h2>'
            dateline = self._dateline() if self._maybe(0.5) else ""
            boxes.append(f"<div>{link}{dateline}{self._paragraphs(self.words.reports, 1, 1)}</div>")
        self.chance.shuffle(boxes)
        return self._pick(self.words.sites), "".join(boxes)

    def service_page(self) -> tuple[str, str]:
        dateline = self._dateline() if self._maybe(0.2) else ""
        return self._pick(self.words.service_titles), dateline + self._paragraphs(
            self.words.service_text, 1, 5
        )

    def missing_page(self) -> tuple[str, str]:
        return self._pick(self.words.missing_titles), self._paragraphs(self.words.missing_text, 1, 1)

    def calendar(self) -> tuple[str, str]:
        days = "".join(
            f'<td><a href="?day={day}">{day}</a></td>' for day in range(1, self.chance.choice((3, 31)))
        )
        note = self._paragraphs(self.words.introductions, 0, 1)
        return self._pick(self.words.calendars), f"{note}<table><tr>{days}</tr></table>"

    def thread(self) -> tuple[str, str]:
        posts = "".join(
            f"<div>{self._labels(self.words.forum_labels)}{self._dateline()}"
            f"{self._paragraphs(self.words.chat, 1, 2)}</div>"
            for _ in range(self.chance.randint(2, 8))
        )
        return self._pick(self.words.headlines), posts

    def product(self) -> tuple[str, str]:
        text = self._paragraphs(self.words.bland, 1, 3)
        return self._pick(self.words.goods), self._labels(self.words.shop_labels) + text

    def page(self, headline: str, content: str) -> str:
        site = self._pick(self.words.sites)
        title = self._pick(f"{headline}|{headline} - {site}|{headline}_{site}|{site}")
        channels = self.words.channels.split("|")[: self.chance.randint(0, 7)]
        menu = "".join(f'<li><a href="/{number}/">{name}</a></li>' for number, name in enumerate(channels))
        heading = self._pick('<h1>@</h1>|<h1>@</h1>|<h2>@</h2>|<div class="title">@</div>').replace(
            "@", headline
        )
        footer = f"<div>© 2024 {site}</div>" if self._maybe(0.5) else ""
        return f"<title>{title}</title><ul>{menu}</ul><div>{heading}{content}</div>{footer}"

    def _maybe(self, share: float) -> bool:
        return self.chance.random() < share

    def _pick(self, alternatives: str) -> str:
        return self.chance.choice(alternatives.split("|")).format(day=self.chance.randint(1, 9))

    def _dateline(self) -> str:
        return f"<div>{self._pick(self.words.datelines)}{self._pick(self.words.credits)}</div>"

    def _paragraphs(self, sentences: str, least: int, most: int) -> str:
        return "".join(
            f"<p>{''.join(self._pick(sentences) for _ in range(self.chance.randint(1, 3)))}</p>"
            for _ in range(self.chance.randint(least, most))
        )

    def _labels(self, labels: str) -> str:
        return "".join(f"<div>{label}</div>" for label in self.chance.sample(labels.split("|"), 4))

    def _links(self, count: int) -> str:
        dates = self._pick(f"|{self.words.datelines}") and self.words.datelines
        rows = "".join(
            f'<li><a href="/{number}">{self._pick(self.words.headlines)}</a> {self._pick(dates)}</li>'
            for number in range(count)
        )
        return f"<ul>{rows}</ul>"


Kind = Callable[[Writer], tuple[str, str]]
STORIES: tuple[Kind, ...] = (*[Writer.story] * 4, *[Writer.undated_story] * 2, Writer.picture_story)
OTHERS: tuple[Kind, ...] = (
    Writer.link_list,
    Writer.summary_list,
    Writer.portal,
    Writer.service_page,
    Writer.missing_page,
    Writer.calendar,
    Writer.thread,
    Writer.product,
)


def plain_pages(rounds: int, seed: int) -> Iterator[tuple[str, str, bool]]:
    """Each page's kind, its HTML, and whether it is a story."""
    chance = random.Random(seed)
    for phrases in (CHINESE, ENGLISH) * rounds:
        writer = Writer(phrases, chance)
        for kind in STORIES + OTHERS:
            yield kind.__name__, writer.page(*kind(writer)), kind in STORIES
