import random

import pytest

from newsspider.library.files import archive
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture


@pytest.fixture
def library(tmp_path):
    with Storage(tmp_path, create=True) as storage:
        yield storage


def capture(number):
    headers = [("Content-Type", "text/html"), ("Content-Encoding", "gzip"), ("X-Name", "caf\xe9")]
    return Capture(
        f"http://a.example/{number}", random.Random(number).randbytes(3000), 1e9 + number, 200, headers
    )


def everything(library):
    found = []
    for path in archive.files_of(library):
        with archive.open_file(library, path) as stream:
            found += [one.body for _, one in archive.read_captures(stream, path)]
    return found


def test_files_rotate_and_each_record_can_be_read_alone(library):
    writer = archive.ArchiveWriter(library, run_id=1, rotate_bytes=10_000)
    places = [writer.write(capture(number)) for number in range(9)]
    writer.close()
    assert len(archive.files_of(library)) == 3
    for number, place in enumerate(places):
        read, written = archive.read_at(library, place), capture(number)
        assert (read.url, read.body, read.fetched_at) == (written.url, written.body, written.fetched_at)


def test_a_file_torn_anywhere_gives_its_whole_records_and_is_mended(library):
    writer = archive.ArchiveWriter(library, run_id=7)
    places = [writer.write(capture(number)) for number in range(3)]
    assert archive.left_open(library, live_runs=[7]) == []
    [path] = archive.left_open(library, live_runs=[])
    writer.close()
    file = library.folder / path
    whole = file.read_bytes()
    for length in random.Random(1).sample(range(places[2].offset + 1, len(whole) - 30), 40):
        file.write_bytes(whole[:length])
        assert everything(library) == [capture(0).body, capture(1).body]
        assert archive.read_at(library, places[2]) is None
        archive.mend(library, path)
        assert file.read_bytes() == whole[: places[2].offset]
