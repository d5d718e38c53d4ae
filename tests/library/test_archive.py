import random
from dataclasses import replace

import pytest

from newsspider.library.files import archive, warc
from newsspider.library.files.warc import split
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
            found += [
                one.capture.body for one in map(warc.unpack, split(stream, path)) if one and not one.fault
            ]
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


def test_one_damaged_byte_loses_one_record(library):
    writer = archive.ArchiveWriter(library, run_id=1)
    places = [writer.write(capture(number)) for number in range(6)]
    writer.close()
    file = library.folder / places[0].path
    whole = file.read_bytes()
    chance = random.Random(2)
    for at in [0, *(place.offset + 1 for place in places), *chance.sample(range(len(whole)), 150)]:
        file.write_bytes(whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :])
        archive.mend(library, places[0].path)
        hit = sum(place.offset <= at for place in places) - 1
        spared = [capture(number).body for number in range(6) if number != hit]
        assert everything(library) in (spared, [capture(number).body for number in range(6)])


def test_an_unchanged_page_is_not_written_again(library):
    first = archive.ArchiveWriter(library, run_id=1)
    place = first.write(capture(1))
    first.close()
    second = archive.ArchiveWriter(library, run_id=2)
    assert second.write(replace(capture(1), fetched_at=2e9), place) == place
    assert len(archive.files_of(library)) == 1
    assert second.write(replace(capture(1), body=b"new"), place) != place
    (library.folder / place.path).unlink()
    assert archive.read_at(library, second.write(capture(1), place)).body == capture(1).body
    second.close()
