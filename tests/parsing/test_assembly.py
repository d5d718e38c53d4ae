import asyncio

import pytest

from newsspider.config.periods import Period
from newsspider.page.model import Page, Picture
from newsspider.parsing.assembly import assemble, join_pages
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules

LEAD, NOTE = "一段在每一页的开头都会再出现一次的导语。", "一段在每一页的中间都会再出现一次的说明。"


def test_a_line_that_every_page_repeats_is_kept_once():
    pages = [
        Page(
            "u",
            text="\n".join([LEAD, f"问{n}", "是的。", NOTE, f"答{n}", "完"]),
            images=[Picture(f"{n}", line=4)],
        )
        for n in (1, 2)
    ]
    pages[1].videos = ["v"]
    whole = join_pages(pages, pages[0])
    assert whole.text.split() == [LEAD, "问1", "是的。", NOTE, "答1", "完", "问2", "是的。", "答2"]
    assert ([picture.line for picture in whole.images], whole.videos) == ([4, 8], ["v"])


def story_with(after):
    text = "".join(f"<p>第{n}条线路经过河东的六个村，每天往返四班，票<b>价两元。</b></p>" for n in range(4))
    html = "<title>新桥通车以后班车怎么坐</title><h1>新桥通车以后班车怎么坐</h1>"
    html += "<p>2024-05-06 09:30 来源：青溪日报</p>"
    url = "http://news.example/2024/0506/1.html"
    capture = Capture(url, f"{html}<div>{text}</div>{after}".encode(), 1_790_000_000)
    parsed = Parser(Judge("auto", ()), Rules(), Period()).read(capture)
    return asyncio.run(assemble(url, parsed, fetch=None))


@pytest.mark.parametrize("link", ["<a href=#>{}</a>", "<a onclick='turn()'>{}</a>"])
def test_a_story_whose_pager_leads_nowhere_is_incomplete(link):
    pager = f"<div><b>1</b> {link.format(2)} {link.format(3)} {link.format('下一页')}</div>"
    assert not story_with(pager).complete
    assert story_with(f"<div>{link.format('上一页')} 1 {link.format('下一页')}</div>").complete
    assert story_with(f"<ul>{'<li><a href=/9.html>另一条线路的班车也已经开通</a>' * 12}</ul>{pager}").complete
