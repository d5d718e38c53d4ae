import os
import runpy

import pytest

from tests.support.postgres import Postgres, find_programs
from tests.support.processes import GUARD

runpy.run_path(str(GUARD / "sitecustomize.py"))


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
