"""What sites send in a page's place. Each maker takes the good page, and gives a `Reply` or a text."""

import gzip
import uuid

from tests.support.site import Reply, redirect


def notice(title, *lines, dated=False):
    """Laid out like a story, with a request number that differs each time."""
    stamp = '<div class="info">2026-03-05 09:30 来源：示例网</div>' * dated
    body = "".join(f"<p>{line}</p>" for line in (*lines, f"编号：7{uuid.uuid4().hex}"))
    return (
        f'<html><head><title>{title}</title></head><body><div class="article"><h1>{title}</h1>{stamp}'
        f'<div class="content">{body}</div></div></body></html>'
    )


def captcha(_=None):
    return notice("安全验证", "请拖动下方滑块完成拼图，以继续浏览本站。")


def firewall(_=None):
    return notice(
        "网站防火墙",
        "您的请求带有不合法参数，已被网站管理员设置拦截，相关记录已于近日提交有关部门。",
        "据了解，可能的原因是提交的内容包含危险的字符，或者短时间内打开的页面过多。如有疑问，可联系站长处理。",
        dated=True,
    )


def maintenance(_=None):
    return notice(
        "关于网站系统维护的公告",
        "记者获悉，为提供更好的服务，本站将于3月5日进行系统维护，期间全部栏目暂时无法打开，预计当日恢复。",
        "技术部门表示，维护完成以后，各项功能将陆续开放。由此带来的不便，敬请谅解，感谢广大读者的支持。",
        dated=True,
    )


def unheard_of(_=None):
    """In words that no list holds."""
    return notice(
        "小站今日闭门扫尘",
        "记者获悉，编辑部3月5日全体出动，打扫机房里积攒了一年的灰尘，各个版面因此歇业半天，傍晚以后照常迎客。",
        "值班人员表示，扫尘是延续多年的老规矩，去年一共清理出三大袋杂物，今年预计只多不少，大家正在加紧干活。",
        dated=True,
    )


def soft_404(_=None):
    return notice("提示信息", "抱歉，您访问的页面不存在或已被删除。")


def shell(_=None):
    return '<html><head><title>示例网</title></head><body><div id="app"></div><script src="/a.js"></script>'


def teaser(page):
    start, found, _ = page.partition("</p>")
    return start + found + "<p>登录后继续阅读全文</p></div></div></body></html>" if found else captcha()


def _most_of(page):
    return page[: page.rindex("<p>记者") + 20] if "<p>记者" in page else page[: len(page) // 2]


def cut_gzip(page):
    packed = gzip.compress(page.encode(), compresslevel=0)
    return Reply(packed[: len(_most_of(page).encode())], headers={"Content-Encoding": "gzip"})


def cut_connection(page):
    return Reply(iter([_most_of(page).encode()]))


NOTICES = {maker.__name__: maker for maker in (captcha, firewall, maintenance, unheard_of, soft_404)}
KINDS = {
    **{f"status {n}": lambda _, n=n: Reply("<h1>Error</h1>", n) for n in (400, 403, 404, 405, 418, 503)},
    "json": lambda _: Reply('{"code": 500, "msg": "error"}', kind="application/json"),
    "text": lambda _: Reply("upstream error", kind="text/plain"),
    "home for now": lambda _: redirect("/"),
    "home for good": lambda _: redirect("/", 301),
    "off the site": lambda _: redirect("http://127.0.9.9/", 301),
    "to a captcha": lambda _: redirect("/verify"),
    **NOTICES,
    **{maker.__name__: maker for maker in (shell, teaser, cut_gzip, cut_connection)},
}
