import pytest

from newsspider.page.document import parse
from newsspider.page.findings import find_fields

ARTICLE = '<meta property="og:type" content="article"><title>Harbour bridge opens two months early</title>'
HEADLINE = "<h2>Harbour bridge opens two months early</h2>"
TEXT = "".join(f"<p>Lane {n} of the bridge opened on Monday, the council said today.</p>" for n in range(9))
MENU = '<nav><a href="/sport">Sport</a></nav>'


def found(html):
    return find_fields(parse(html, "http://news.example/1"), None)


@pytest.mark.parametrize(("head", "is_read"), [(ARTICLE, False), ("", True)])
def test_only_a_declared_article_is_read_without_its_menus(head, is_read):
    findings = found(head + MENU + HEADLINE + TEXT)
    assert ("Sport" in [line.text for line in findings.lines]) == is_read
    assert len(findings.body.paragraphs) == 9


def test_a_story_inside_an_unclosed_menu_is_still_found():
    findings = found(ARTICLE + MENU.removesuffix("</nav>") + HEADLINE + TEXT)
    assert findings.headline.origin == "<h2>"
    assert len(findings.body.paragraphs) == 9
