import gc
import os
import runpy
import shutil
import signal
import uuid

import pytest

from tests.support.collector import Collector
from tests.support.postgres import Postgres, find_programs
from tests.support.processes import GUARD
from tests.support.s3 import serving_s3
from tests.support.site import Site

runpy.run_path(str(GUARD / "sitecustomize.py"))
# A shell starts a background job with SIGINT ignored, which the processes under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Tests also wait, for delays and for servers. Many more would starve the crawls' readers."""
    return (yield) + 2


def pytest_collection_finish():
    """What is loaded by now stays, and need not be searched for garbage again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def no_other_host_was_asked(tmp_path_factory, monkeypatch):
    """The product survives a refused connection, so refusals are logged and checked here."""
    log = tmp_path_factory.getbasetemp() / f"refused-{os.getpid()}"
    monkeypatch.setenv("TEST_REFUSED_HOSTS", str(log))
    yield log
    if log.exists():
        hosts = set(log.read_text().split())
        log.unlink()
        pytest.fail(f"tried to reach {hosts}")


@pytest.fixture(scope="session")
def postgres():
    if not (programs := find_programs()):
        pytest.skip("PostgreSQL is not installed (apt-get install postgresql)")
    server = Postgres(programs)
    yield server
    server.remove()


@pytest.fixture(scope="module")  # Even idle, it keeps a processor a little busy.
def s3_server(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed (conda-forge has seaweedfs)")
    with serving_s3(tmp_path_factory.mktemp("s3")) as settings:
        yield settings


@pytest.fixture
def s3(s3_server):
    """Scrapy's settings for an empty FILES_STORE on a real S3 server."""
    return s3_server | {"FILES_STORE": f"s3://news/{uuid.uuid4().hex}"}


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """NEWS_DATABASE for each kind of database."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def storage(tmp_path, database_url):
    from newsspider.library.storage import Storage

    with Storage(tmp_path / "library", {"NEWS_DATABASE": database_url}, create=True) as opened:
        yield opened


@pytest.fixture
def database(storage):
    return storage.database


@pytest.fixture
def make_site():
    sites = []

    def make(*arguments, **named):
        sites.append(Site(*arguments, **named))
        return sites[-1]

    yield make
    for made in sites:
        made.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def collector(tmp_path):
    return Collector(tmp_path / "library")


@pytest.fixture
def pg_collector(tmp_path, postgres):
    """For work that is the same on both databases. PostgreSQL is the stricter, and most tests use SQLite."""
    return Collector(tmp_path / "library", postgres.new_database())


@pytest.fixture
def any_collector(tmp_path, database_url):
    """On each kind of database."""
    return Collector(tmp_path / "library", database_url)
