"""What a crawl keeps beside its stories: attachments, and an archive that stays small."""

import gzip
import random
import time
from dataclasses import replace

from newsspider import open_library
from newsspider.library.storage import Storage
from tests.library.test_cleanup import archive_run
from tests.reparse.test_saved_pages import record
from tests.support.documents import pdf_file, word_file
from tests.support.pages import add_stories, headline, listing, path_of, story, titles
from tests.support.processes import finish, wait_until
from tests.support.site import Reply, redirect
from tests.support.stocking import stock
from tests.support.watching import opened


def notice(number, *names):
    links = "".join(f'<p><a href="/files/{name}">附件 {name}</a></p>' for name in names)
    head = f"<title>{headline(number)}_青川县政府</title><h1>{headline(number)}</h1>"
    return f"{head}<div>发布时间：2026-03-05 09:30</div><div>{links}</div>"


def found(collector, words):
    with open_library(collector.folder) as library:
        return [one.title for one in library.stories(topic=words)]


def test_attachments_are_counted_then_saved_searched_retried_and_kept(site, collector):
    site["/"] = listing(*map(path_of, range(3)))
    site[path_of(0)] = notice(0, "a.pdf", "b.docx")
    site[path_of(1)] = notice(1, "late.pdf", "guarded.doc", "huge.pdf", "broken.pdf")
    site[path_of(2)] = story(2)
    site["/files/a.pdf"] = redirect("/get")
    site["/get"] = Reply(pdf_file("入选的有青澜汽车"), kind="application/octet-stream")
    site["/files/b.docx"] = Reply(word_file("名单", cell="北辰光伏"), kind=None)
    site["/files/late.pdf"] = Reply(status=500)
    site["/files/guarded.doc"] = "<h1>请输入验证码</h1>"
    site["/files/huge.pdf"] = Reply(b"%PDF-1.4", kind="application/pdf", headers={"Content-Length": 2**30})
    site["/files/broken.pdf"] = Reply(b"%PDF-1.4 and no more", kind="application/pdf")

    assert "Attachments: 6 found" in collector.crawl(site).stdout
    assert collector.titles() == titles(range(3))
    assert not [path for path in site.paths if path.startswith("/files/")]

    summary = collector.crawl(site, attachments="yes").stdout
    assert "Attachments: 3 saved" in summary
    assert found(collector, "青澜汽车 北辰光伏") == [headline(0)]
    first, second, _ = collector.stories()
    assert (collector.folder / first.attachments[0]["path"]).read_bytes() == site["/get"].body
    assert (
        f"Attachment: ../../../{first.attachments[1]['path']}"
        in (collector.folder / first.text_path).read_text()
    )
    errors = [one.get("error") for one in second.attachments]
    assert (errors, second.complete) == (["HTTP 500", "not a PDF or Office file", "too large", None], True)

    site["/files/late.pdf"] = Reply(pdf_file("迟到的公示"), kind="application/pdf")
    collector.crawl(site, attachments="yes")
    assert found(collector, "迟到的公示") == [headline(1)]
    assert [site.paths.count(path) for path in ("/get", "/files/broken.pdf")] == [1, 1]

    before = collector.stories()
    assert before[1].attachments[3]["text_error"].startswith("no text")
    with opened(collector) as database:  # As an earlier release may have read it.
        stock(database, replace(first, attachments=[one | {"text": "乱码"} for one in first.attachments]))
    collector.run("reparse")
    assert found(collector, "乱码") == []
    assert [one.attachments for one in collector.stories()] == [one.attachments for one in before]


def archive_size(collector):
    return sum(map(len, collector.files("archive").values()))


def test_a_run_that_finds_nothing_adds_nothing_and_old_pages_are_dropped(site, collector):
    def ticking(number, urls):
        filler = f"<!-- {random.Random(number).randbytes(15_000).hex()} -->"
        # Half of them show the time and a token; none has an ETag.
        return lambda _: listing(
            *urls, after=filler + f'<p id="{random.random()}">{time.time()}</p>' * (number % 2)
        )

    sections = [f"/section{number}/" for number in range(20)]
    site["/"] = ticking(21, sections)
    for number, section in enumerate(sections):
        site[section] = ticking(number, add_stories(site, [number]))
    collector.crawl(site)
    size = archive_size(collector)
    assert size > 21 * 15_000

    collector.crawl(site, refresh="9999d")
    assert all(site.paths.count(path) == 2 for path in (*sections, path_of(0)))
    assert archive_size(collector) == size

    collector.crawl(site, NEWS_ARCHIVE_DAYS=0)
    assert archive_size(collector) < 21 * 2000
    assert "Finished: 20 pages" in collector.run("reparse").stdout
    assert "NEWS_ARCHIVE_DAYS" in collector.crawl(site, NEWS_ARCHIVE_DAYS="soon", status=2).stderr


def test_reparse_counts_what_it_cannot_read(collector, tmp_path):
    records = [record(f"2026/0305/{number}.html", story(number).encode()) for number in range(4)]
    records.append(record("2026/0305/0.html", story(0).encode()[:600], warc="WARC-Truncated: time\r\n"))
    packed = list(map(gzip.compress, records))
    packed[1] = packed[1][:200] + b"?" + packed[1][200:]
    (tmp_path / "other.warc.gz").write_bytes(b"".join(packed))
    result = collector.run("reparse", tmp_path / "other.warc.gz")
    assert collector.titles() == titles([0, 2, 3])
    assert "1 damaged record in an archive file; 1 cut off" in result.stdout


def test_watch_tidies_while_it_runs(collector):
    with Storage(collector.folder, create=True) as storage:
        archive_run(storage, "list", days_ago=3)
    watching = collector.start("crawl", "watch", NEWS_ARCHIVE_DAYS=2)
    try:
        wait_until(lambda: not list((collector.folder / "archive").iterdir()))
    finally:
        watching.terminate()
        result = finish(watching)
    assert "Traceback" not in result.stderr
