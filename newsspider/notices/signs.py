"""What one page says of itself when it stands in a story's or a list's place.

The words are a first sign only. `judgement` weighs them with the link that led to the page, and
finds the notices that use other words.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from newsspider.page.consent import asks_for_consent, ends_in_a_choice
from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo
from newsspider.page.links import Links
from newsspider.page.links.model import is_headline
from newsspider.page.model import Page
from newsspider.text.characters import fold
from newsspider.text.reasons import Reason

# A notice is short. Past the first length only its headline counts; past the second no words do.
LONGEST_PLAIN_NOTICE, LONGEST_NOTICE = 300, 1000
# A longer story is not compared with its link or with the site's other pages.
LONGEST_COMPARED = 2500
LONGEST_TEASER = 1500
# With less than this share of a link's words, a page is unlike it.
UNLIKE = 0.15
LONGEST_SHELL_TEXT, MOST_SHELL_LINKS = 120, 0
_LARGEST_SCANNED_HTML, _MOST_LINKS_SCANNED = 40_000, 60
# A body's last words, the markup after them, and the text in that in which a paywall's plea is looked for.
_LAST_WORDS, _FOLLOWING_MARKUP, _PLEA_TEXT = 8, 3000, 90

_SIGNS = {
    Reason.CAPTCHA: lazy_regex(
        r"验证码|(?:人机|安全|滑动|滑块|访问|身份|完成)(?:验证|校验)|拖动.{0,6}滑块|(?:不是|非)机器人|环境异常"
        r"|captcha|(?:are|you're|not) (?:a )?(?:human|robot)|just a moment|checking your browser"
        r"|security check|verification required"
    ),
    Reason.BLOCKED: lazy_regex(
        r"(?:访问|请求|操作|ip).{0,10}(?:拦截|阻断|拒绝|受限|禁止|封禁|限制|频繁|异常|过快)"
        r"|(?:拒绝|禁止|无权|限制|拦截).{0,4}(?:访问|请求)|防火墙|\bwaf\b|安全威胁|非法(?:请求|访问)"
        r"|access (?:is )?denied|request (?:was |has been )?(?:blocked|rejected)|been blocked|forbidden"
        r"|too many requests|unusual traffic"
    ),
    Reason.MAINTENANCE: lazy_regex(
        r"(?:系统|网站|站点|本站|服务器?|平台|停机).{0,8}(?:维护|升级|繁忙|改版中|暂停)|(?:维护|升级)中"
        r"|暂[时停].{0,3}(?:访问|不可用)|稍[后候]再?(?:试|访问|重试)"
        r"|(?:under|for|scheduled|site|system) maintenance|(?:temporarily|service) unavailable"
        r"|try again later|be (?:right )?back (?:soon|shortly)|bad gateway|internal server error"
    ),
    Reason.SOFT_404: lazy_regex(
        r"(?:页面|网页|文章|内容|稿件|信息|新闻|资源).{0,6}(?:不存在|未找到|没有?找到|找不到|删除|过期|下线|走丢|不见了)"
        r"|(?:找不到|未找到|没有找到|无法找到).{0,8}(?:页面|网页|文章)|^\W*404\b|^出错[了啦]|not found"
        r"|(?:not|n't) (?:exist|be found)|no longer (?:exists|available)"
    ),
}
_TO_THE_VISITOR = lazy_regex(
    r"您|抱歉|对不起|敬请|谅解|请(?:稍|联系|重|刷新|耐心|输入|点击|勿|于|使用|开启|您)|管理员|访客"
    r"|\b(?:please|sorry|apologi[sz]e|your (?:request|browser|ip|access))\b"
)
_PLEA = lazy_regex(
    r"(?:登[录陆]|订阅|付费|会员|购买|注册).{0,12}(?:(?:阅读|查看|浏览|解锁)(?:全文|全部|完整|剩余|余下)|继续阅读)"
    r"|(?:全文|剩余|余下|完整内容).{0,14}(?:请|需|仅).{0,3}(?:登[录陆]|订阅|付费|会员|购买)"
    r"|(?:subscribe|(?:log|sign) ?in|register|become a member).{0,30}"
    r"(?:(?:continue|keep) reading|read (?:on|the (?:full|rest)))"
    r"|(?:continue|keep) reading.{0,25}(?:subscri|(?:log|sign) ?in)"
)
_PAGER = lazy_regex(r".{0,120}?(?<!\d)1\W{1,5}2(?:\W{1,5}\d\d?){0,20}\W{1,5}下一[页頁]")
_TAG = lazy_regex(r"<[^<>]*+>")
_CODE = lazy_regex(r"<(script|style|noscript|template)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_SERIAL = lazy_regex(r"\b[a-zA-Z]*+\d[\w.:-]*+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Signs:
    # Alike for two copies of a page that differ only in times, counters and request numbers.
    signature: int = 0
    obstacle: Reason | None = None
    is_short: bool = False
    # It speaks to the visitor, as a story does not.
    is_plea: bool = False
    is_teaser: bool = False
    # A pager stands right after its text, wherever that leads.
    has_pager: bool = False


def signs_of(document: Document, page: Page, is_story: bool, links: Links, listed: str = "") -> Signs:
    """`listed` is the text of the link that led to the page."""
    if _is_consent_wall(document, page, listed):
        return Signs(
            zlib.crc32(page.text.encode(errors="replace")), Reason.CONSENT, is_short=True, is_plea=True
        )
    after = _after_the_text(document, page) if is_story else ""
    ending = f"{page.text[-_PLEA_TEXT:]}\n{after[:_PLEA_TEXT]}"
    # The plea may be the body's last line, or have been left out of it.
    is_teaser = is_story and len(page.text) <= LONGEST_TEASER and bool(_PLEA.search(fold(ending)))
    signs = Signs(is_teaser=is_teaser, has_pager=bool(_PAGER.match(after)))
    if is_story and len(page.text) > LONGEST_COMPARED:
        return signs
    text = page.text
    if (
        not is_story
        and len(document.html) <= _LARGEST_SCANNED_HTML
        and len(links.links) <= _MOST_LINKS_SCANNED
    ):
        shown = _without_markup(document.html)  # No body may have been found in a notice.
        text = shown if len(shown) <= LONGEST_NOTICE else text
    words = f"{page.title or page.window_title}\n{_SERIAL.sub('#', text)}"
    signs = replace(signs, signature=zlib.crc32(words.encode(errors="replace")))
    if not is_story:
        signs = with_links(signs, (link.url for link in links.links))
    if len(text) > LONGEST_NOTICE:
        return signs
    folded = fold(text)
    obstacle = _obstacle(
        [fold(page.title), fold(page.window_title), folded * (len(text) <= LONGEST_PLAIN_NOTICE)]
    )
    leads_on = links.frames or links.refresh or links.feeds
    if not (is_story or leads_on) and _is_shell(document, text, links):
        obstacle = obstacle or Reason.SHELL
    return replace(signs, obstacle=obstacle, is_short=True, is_plea=bool(_TO_THE_VISITOR.search(folded)))


def with_links(signs: Signs, urls: Iterable[str]) -> Signs:
    return replace(signs, signature=zlib.crc32("\n".join(urls).encode(errors="replace"), signs.signature))


def _is_consent_wall(document: Document, page: Page, listed: str) -> bool:
    """In words that are unknown here, it still ends in a choice and is unlike the headline that led to it."""
    if not page.is_news and asks_for_consent(document, page.text):
        return True
    is_unlike = is_headline(listed) and echo(listed, f"{page.title} {page.text}") < UNLIKE
    return is_unlike and not page.images and ends_in_a_choice(document, page.text)


def _is_shell(document: Document, text: str, links: Links) -> bool:
    is_empty = len(text) <= LONGEST_SHELL_TEXT and len(links.links) <= MOST_SHELL_LINKS
    return is_empty and document.tree.css_first("script") is not None


def _obstacle(texts: list[str]) -> Reason | None:
    return next((reason for text in texts for reason, sign in _SIGNS.items() if sign.search(text)), None)


def _after_the_text(document: Document, page: Page) -> str:
    last = page.text[-_LAST_WORDS:].rpartition("\n")[2]
    # Tags may part the last words.
    end = document.html.rfind(last) if last else -1
    end = document.html.rfind(last[-_LAST_WORDS // 2 :]) if last and end < 0 else end
    return _without_markup(document.html[end : end + _FOLLOWING_MARKUP]) if end >= 0 else ""


def _without_markup(html: str) -> str:
    return " ".join(_TAG.sub(" ", _CODE.sub(" ", html)).split())
