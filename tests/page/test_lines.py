import pytest

from newsspider.page.document import parse
from newsspider.page.lines import read_lines


def lines_of(html):
    return read_lines(parse(html, "https://example.cn/"))


@pytest.mark.parametrize(
    ("html", "texts"),
    [
        ("a<div>b<p>c</p>d<br>e</div>f", ["a", "b", "c", "d", "e", "f"]),
        ("<p>one <b>two</b>\n <i>three</i>, fo<u>ur</u></p>", ["one two three, four"]),
        ("<p>　　春<b>茶</b>\n   <span>开采</span>，\n“好”&nbsp;</p>", ["春茶开采，“好”"]),
        ("<p>记者 甲　乙</p>", ["记者 甲 乙"]),
        ("<p>오늘\n날씨</p>", ["오늘 날씨"]),
        ("<p>a\u200bb\x07c&shy;d</p><p>&nbsp;\u200b</p>", ["abcd"]),
        ("<p><ruby>茶<rt>chá</rt></ruby></p>", ["茶"]),
        ("a<p hidden>b</p><p style='DISPLAY:NONE'>c</p><select><option>d</select><!-- e -->", ["a"]),
        ("<div style='display:none'>all there is</div>", ["all there is"]),
        ("<frameset><frame src=a></frameset>", []),
    ],
)
def test_lines_are_what_a_reader_sees(html, texts):
    assert [line.text for line in lines_of(html)] == texts


def test_a_line_knows_its_links_and_its_block():
    lines = lines_of("<h2 id=x>see <a href=/a>this</a></h2><a href=/b><p>all</p></a><a name=c>none</a>")
    assert [(line.tag, line.link_length) for line in lines] == [("h2", 4), ("p", 3), ("body", 0)]
    assert lines[0].node.id == "x"


def test_reading_leaves_the_tree_alone():
    document = parse("<p hidden>a</p><script>b</script><p>c</p>", "https://example.cn/")
    before = document.tree.html
    read_lines(document)
    assert document.tree.html == before
