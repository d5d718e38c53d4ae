import io

from PIL import Image

from newsspider.library.stories import story_writer
from newsspider.text.reasons import Reason, words_of
from tests.support.screens import text
from tests.support.stocking import REPORT, make_story, stock, stock_picture


def test_pictures_stand_in_place_and_are_served(storage, page, client):
    stock(
        storage.database, make_story("题", "一\n二", id="1", **stock_picture(storage, caption="图说", line=1))
    )
    shown = page("/story/1")
    assert shown.css(".text > *").xpath("normalize-space()").getall() == ["一", "图说", "二"]
    whole = client.get(shown.css(".text img::attr(src)").get())
    assert (whole.mimetype, whole.data) == ("image/png", (storage.folder / "images/full/1.png").read_bytes())
    thumbnail = client.get(page("/").css(".thumbnail img::attr(src)").get())
    assert Image.open(io.BytesIO(thumbnail.data)).size == (336, 224)


def test_only_pictures_inside_the_library_are_served(storage, client, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "outside.png")
    storage.images.write("full/page.png", b'<svg xmlns="http://www.w3.org/2000/svg"><script/></svg>')
    (storage.folder / "images/full/link.png").symlink_to(tmp_path / "outside.png")
    paths = [
        "full/page.png",
        "full/link.png",
        "../../outside.png",
        str(tmp_path / "outside.png"),
        "full/no.png",
    ]
    for number, path in enumerate(paths):
        picture = {"image_urls": ["u"], "images": [{"url": "u", "path": path}]}
        stock(storage.database, make_story(path, id=str(number), **picture))
        for part in ("picture/0", "picture/1", "thumbnail"):
            assert client.get(f"/story/{number}/{part}").status_code == 404, path


def test_who_reprinted_it_and_when(database, page):
    stock(
        database,
        make_story("转载", REPORT, id="2", published="2026-12-01T11:30:00", site="b.example"),
        make_story("首发", REPORT, id="1", published="2026-12-01T08:00:00"),
    )
    assert page("/story/2").css(".timeline li").xpath("normalize-space()").getall() == [
        "首发 2026-12-01 08:00 a.example original",
        "转载 2026-12-01 11:30 b.example 3.5 h later",
    ]
    assert text(page("/story/2"), "article .notice").startswith("This is a reprint. The earliest copy: 首发")
    assert not page("/story/1").css("article .notice")


def test_changes_and_removal_are_shown(database, page):
    stock(database, make_story("题", "不变\n伤三人", id="1"), make_story("题", "不变\n伤五人", id="1"))
    assert "gone" not in page("/story/1").get()
    with database.writing() as connection:
        story_writer.MarkGone("1", 1_797_000_000).apply(connection)
    shown = page("/story/1")
    assert (shown.css("del::text").getall(), shown.css("ins::text").getall()) == (["三"], ["五"])
    assert "gone from its site on 2026-12-1" in shown.css(".notice::text").get()


def test_only_a_web_address_becomes_a_link(database, page):
    stock(database, make_story("甲", id="1"), make_story("乙", id="2", url="javascript:void(0)"))
    assert page("/story/1").css(".outward a::attr(href)").get() == "http://a.example/1.html"
    assert not page("/story/2").css(".outward a")


def test_videos_and_attachments(storage, page, client):
    storage.files.write("attachments/1.pdf", b"%PDF")
    saved = {
        "url": "http://a.example/1.pdf",
        "name": "名单",
        "path": "attachments/1.pdf",
        "size": 4,
        "text": "张三",
    }
    others = [
        {"url": "http://a.example/2.doc", "name": "表", "error": words_of(Reason.TIMED_OUT)},
        saved | {"path": "../x"},
    ]
    videos = ["http://a.example/1.mp4", "javascript:void(0)"]
    stock(storage.database, make_story("通知", id="1", attachments=[saved, *others], videos=videos))
    shown = page("/story/1", lang="zh")
    assert shown.css("#files a::attr(href)").getall()[:3] == [
        videos[0],
        "/story/1/attachment/0",
        others[0]["url"],
    ]
    assert all(words in text(shown, "#files") for words in ("张三", "超时"))
    with client.get("/story/1/attachment/0") as response:
        assert (response.data, response.mimetype) == (b"%PDF", "application/octet-stream")
        assert response.headers["Content-Disposition"].endswith("%E5%90%8D%E5%8D%95.pdf")
    assert {client.get(f"/story/1/attachment/{index}").status_code for index in (1, 2, 3)} == {404}
