import re
import subprocess
import sys
import zipfile

import pytest

from newsspider.web.app import create_app
from newsspider.web.server import Reader
from tests.support.processes import ROOT, environment


def reader(password=None):
    return create_app(lambda: None, Reader("library", {}, password=password)).test_client()


def test_an_empty_library_says_how_to_fill_it(page):
    for address, command in (("/", "crawl news"), ("/boards", "crawl boards"), ("/runs", "crawl news")):
        assert command in page(address).css("pre::text").get()


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("localhost.a.example", 400),
        ("[", 400),
    ],
)
def test_only_local_names_are_answered(host, status):
    response = reader().get("/", environ_overrides={"HTTP_HOST": host})
    assert response.status_code == status
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_password_guards_every_address():
    client = reader("口令")
    for address in ("/", "/static/style.css", "/story/1/thumbnail", "/download.csv", "/nothing"):
        assert client.get(address).status_code == client.get(address, auth=("me", "wrong")).status_code == 401
    assert client.get("/", auth=("me", "口令"), headers={"Host": "desk.example"}).status_code == 200


def test_nothing_can_be_posted():
    assert reader().post("/").status_code == 405


@pytest.mark.parametrize(
    ("accepted", "word"),
    [("zh-TW,en;q=0.8", "榜单"), ("fr,zh;q=0.5", "榜单"), ("en-GB,zh;q=0.9", "Boards"), ("", "Boards")],
)
def test_the_browser_chooses_the_language(accepted, word):
    assert word in reader().get("/", headers={"Accept-Language": accepted}).text


def test_pages_load_from_a_zipped_egg(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for file in (ROOT / "newsspider").rglob("*.*"):
            if file.suffix != ".pyc":
                egg.write(file, file.relative_to(ROOT))
    script = (
        "import sys; sys.path.insert(0, 'project.egg'); from newsspider.web import app;"
        "get = app.create_app(lambda: None, app.Reader('library', {})).test_client().get;"
        "print(app.__file__, get('/', headers={'Accept-Language': 'zh'}).text, get('/static/style.css').text)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment()).decode()
    assert re.search(r"project\.egg.*资料库还是空的.*\.masthead", output, re.S)
