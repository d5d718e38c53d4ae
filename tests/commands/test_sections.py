import csv
import json

from newsspider import open_library
from tests.support.commands import command
from tests.support.stocking import library_options, make_story, stock


def test_stories_are_searched_exported_and_read_by_section(storage, database_url, tmp_path):
    sections = {"甲": "Tech", "乙": "Tech talk", "丙": None}
    stock(storage.database, *(make_story(title, "港口。", section=one) for title, one in sections.items()))
    options = library_options(storage, database_url)

    found = command("search", "港口", "--section", "tech", "--json", *options).stdout.splitlines()
    assert [(story["title"], story["section"]) for story in map(json.loads, found)] == [("甲", "Tech")]

    command("export", "-O", tmp_path / "out.csv", "--section", "Tech talk", "--manifest", *options)
    header, row = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header[-6:-4], header[-2:]) == (
        ["incomplete_reason", "published_date"],
        ["fetched_utc", "section"],
    )
    assert row[-1] == "Tech talk"
    assert (
        json.loads((tmp_path / "out.csv.manifest.json").read_bytes())["selection"]["section"] == "Tech talk"
    )

    with open_library(storage.folder, database_url) as library:
        assert {story.title: story.section for story in library} == sections
        assert [story.title for story in library.stories(section="Tech")] == ["甲"]
