import random

import pytest

from newsspider import extract
from tests.support.stocking import REPORT

URL = "http://a.example/tzgg/202603/t20260305_1.html"
HEADLINE = "关于公布青川县第三批入选企业名单的通知"
TEXT = "".join(f"<p>{line}</p>" for line in REPORT.splitlines())
FOOTER = """<div class="bottom"><p>主办单位：青川县人民政府办公室，地址：青川县人民路一号，欢迎来信来访。</p>
    <p>版权所有，未经许可不得复制或建立镜像。</p></div>
    <div class="footer"><a href="/licence.pdf">许可证.pdf</a></div>"""


def read(content, below="", headline=HEADLINE, dateline="发布时间：2026-03-05 09:30"):
    html = f"""<title>{headline}_青川县人民政府</title>
        <div class="top"><a href="/">首页</a> <a href="/guide.pdf">办事指南</a></div>
        <div class="main"><h1>{headline}</h1><div>{dateline}</div>
        <div class="content">{content}</div>{below}</div>
        <div class="side"><h3>下载专区</h3><a href="/form.doc">申请表.doc</a></div>{FOOTER}"""
    return extract(html, URL)


def files(page):
    return [(one.url.removeprefix("http://a.example"), one.name) for one in page.attachments]


WAYS = [
    ('<p>附件：<a href="./P01.PDF#page=2">名单</a></p>', "/tzgg/202603/P01.PDF", "名单"),
    ('<a href="/down.jsp?id=1&filename=a.docx">名单</a>', "/down.jsp?id=1&filename=a.docx", "名单"),
    (
        '<li>附件【<a href="/download.jsp?id=7">名单.xlsx</a>】已下载次</li>',
        "/download.jsp?id=7",
        "名单.xlsx",
    ),
    ('<a href="/a.doc"><img src="/icon.gif"></a><a href="/a.doc">名单</a>', "/a.doc", "名单"),
    ('<iframe src="/pdfjs/viewer.html?file=%2Ffiles%2Fa.pdf"></iframe>', "/files/a.pdf", "a.pdf"),
    ('<div pdfsrc="/a.pdf" class="wp_pdf_player"></div>', "/a.pdf", "a.pdf"),
    ('<embed src="/%E5%90%8D.pdf">', "/%E5%90%8D.pdf", "名.pdf"),
    ('<object data="/a.pdf"></object>', "/a.pdf", "a.pdf"),
    ("""<script>showPdfFrame("/a.pdf", "100%")</script>""", "/a.pdf", "a.pdf"),
    (r"""<script>document.write("<a href=\"\/a.xls\">\u540d单</a>")</script>""", "/a.xls", "名单"),
]


@pytest.mark.parametrize(("markup", "url", "name"), WAYS)
def test_a_story_has_its_own_files_and_not_the_sites(markup, url, name):
    for page in (read(TEXT + markup), read(TEXT, below=markup)):
        assert page.is_news
        assert files(page) == [(url, name)]


@pytest.mark.parametrize(("markup", "url", "name"), WAYS)
def test_a_notice_that_is_only_a_file_is_a_story(markup, url, name):
    page = read(markup)
    assert (page.is_news, page.title, files(page)) == (True, HEADLINE, [(url, name)])
    assert name in page.text
    assert "主办单位" not in page.text


def test_a_notice_with_many_files_and_a_line_of_its_own():
    links = "".join(f'<p><a href="/{n}.pdf">附件{n}：2026年3月{n}日第{n}批名单</a></p>' for n in range(1, 16))
    page = read(f"<p>详见附件。</p>{links}")
    assert (page.is_news, len(page.attachments)) == (True, 15)


def test_a_page_that_only_looks_like_a_file_is_none():
    links = '<a href="/a.pdf.html">指南</a> <a href="/2.html">名单.pdf</a> <a href="mailto:a.doc">信</a>'
    assert files(read(f"{TEXT}<p>附件：{links}</p>")) == []


@pytest.mark.parametrize("headline", ["下载中心", "青川县人民政府政策文件和表格下载"])
@pytest.mark.parametrize("every", [1, 3])
def test_a_list_of_downloads_is_no_story(headline, every):
    row = '<li><a href="/{0}.{1}">关于做好第{0}批企业申报工作的通知</a> 2026-03-0{0}</li>'
    rows = (row.format(n, "html" if n % every else "pdf") for n in range(1, 9))
    page = read(f"<ul>{''.join(rows)}</ul>", headline=headline, dateline="")
    assert (page.is_news, page.attachments) == (False, [])


def test_any_markup_gives_web_addresses():
    chance = random.Random(4)
    bits = ['<a href="', "http://[", "//", "?f=", "#", "a.pdf", '">', "</a>", "<script>", "\\ud800", "%", "/"]
    bits += ["</script>", "v.html?file=", "file:", '<iframe src="', "pdf('", "')"]
    found = [read(TEXT + "".join(chance.choices(bits, k=14))).attachments for _ in range(200)]
    assert any(found)
    assert all(one.url.startswith("http") for attachments in found for one in attachments)
