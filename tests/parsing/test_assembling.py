from newsspider.page.model import Page, Picture
from newsspider.parsing.assembling import _joined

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
    whole = _joined(pages, pages[0])
    assert whole.text.split() == [LEAD, "问1", "是的。", NOTE, "答1", "完", "问2", "是的。", "答2"]
    assert ([picture.line for picture in whole.images], whole.videos) == ([4, 8], ["v"])
