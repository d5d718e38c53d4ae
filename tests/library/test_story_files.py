import random
import re
from pathlib import PureWindowsPath

import pytest

from newsspider.errors import LibraryError
from newsspider.library.files import story_files
from newsspider.library.storage import Storage
from newsspider.parsing.story import Story

PIECES = [
    *'<>:"/\\|?*. \t\n\0\x1b\u202e\ud800',
    "..",
    "CON",
    "nul.",
    "com1",
    "新闻",
    "😀" * 70,
    "e\u0301",
    "-",
    "a" * 300,
]


def story(title, site="a.example"):
    made = Story(
        id="0123456789abcdef", url="http://a.example/", site=site, title=title, text="正文", fetched_at=""
    )
    made.text_path = story_files.path_for(made)
    return made


@pytest.fixture
def library(tmp_path):
    with Storage(tmp_path / "library", create=True) as storage:
        yield storage


def test_any_headline_gives_a_safe_name_and_one_header_line(library):
    chance = random.Random(1)
    for _ in range(300):
        made = story(*("".join(chance.choices(PIECES, k=chance.randrange(5))) for _ in range(2)))
        parts = made.text_path.split("/")
        assert len(parts) == 4
        for part in parts:
            assert not re.search(r'[<>:"\\|?*\x00-\x1f]|^[.\- ]|[. ]$|^$', part)
            assert len(part.encode()) <= 255
            assert PureWindowsPath(part).stem.partition(".")[0].upper() not in ("CON", "NUL", "COM1")
        story_files.write(library, made, made.text_path)
        lines = (library.folder / made.text_path).read_text("utf-8").splitlines()
        assert lines[1:] == ["URL: http://a.example/", "Published:", "Source:", "Authors:", "", "正文"]


def test_a_name_stays_readable():
    assert (
        story("早报｜1-9月：增长 5%?").text_path
        == "stories/a.example/undated/早报｜1-9月：增长 5%-0123456789abcdef.txt"
    )


def test_a_failed_write_leaves_nothing_behind(library):
    (library.folder / "stories" / "taken").mkdir(parents=True)
    with pytest.raises(LibraryError, match="cannot write"):
        library.files.write("stories/taken", b"text")
    assert list(library.work_folder.iterdir()) == []


@pytest.mark.parametrize(
    "path", ["../secret", "stories/../../secret", "stories/link", "/etc/passwd", "library.sqlite"]
)
def test_nothing_but_stored_files_can_be_opened(library, tmp_path, path):
    (tmp_path / "secret").write_text("secret")
    (library.folder / "stories").mkdir()
    (library.folder / "stories" / "link").symlink_to(tmp_path / "secret")
    with pytest.raises(FileNotFoundError):
        library.files.open(path)
