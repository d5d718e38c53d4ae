import gzip
import shutil

from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, picture, story, titles
from tests.support.site import redirect


def test_a_deleted_story_leaves_no_trace_and_is_not_collected_again(collector, site, tmp_path):
    site["/1.png"] = picture()
    rows = add_stories(site, [1], pictures=["/1.png"]) + add_stories(site, [2, 3, 4])
    site["/go/100001"] = redirect(path_of(1))
    site["/"] = listing(*rows, ("/go/100001", "另一个说法的标题在这里"))
    collector.crawl(site)
    saved = shutil.copytree(collector.folder / "archive", tmp_path / "saved")

    assert collector.command("delete", "--topic", f'"{headline(1)}"', "--yes") == "1 story deleted\n"
    files = collector.files("")
    everything = b"".join(
        gzip.decompress(one) if path.endswith(".gz") else one for path, one in files.items()
    )
    for trace in (headline(1), paragraphs(1)[0][:30], path_of(1), "另一个说法"):
        assert trace.encode() not in everything
    assert not collector.files("images")

    site.log.clear()
    site["/m/100001.html"] = story(1)
    site["/"] = listing(*rows, *add_stories(site, [5]), ("/m/100001.html", headline(1)))
    collector.crawl(site, depth=2)
    assert path_of(1) not in site.paths
    collector.run("reparse", saved, collector.folder / "archive")
    assert collector.titles() == titles([2, 3, 4, 5])
    assert not any(
        paragraphs(1)[0].encode() in gzip.decompress(one) for one in collector.files("archive").values()
    )
