import re
import subprocess
import sys
import threading
import zipfile

import pytest
from parsel import Selector

from newsspider.web import access
from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support.processes import ROOT, environment
from tests.support.screens import address, text
from tests.support.stocking import make_story, stock


def reader(password=None):
    return create_app(lambda: None, Reader(password=password)).test_client()


def test_an_empty_library_says_how_to_fill_it(page):
    assert page("/").css("form [name=url]") and page("/today").css("form [name=url]")
    for path, command in (("/boards", "crawl boards"), ("/runs", "crawl news")):
        assert command in page(path).css("pre::text").get()
    advice = (
        create_app(lambda: None, Reader("my news", program="python3 run.py")).test_client().get("/sources")
    )
    assert Selector(advice.text).css("pre::text").getall() == [
        "python3 run.py watch --library 'my news'",
        "python3 run.py crawl news -a library='my news'",
        "python3 run.py demo --library 'my news'",
    ]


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


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(access.time, "sleep", waits.append)
    return waits


def test_a_password_guards_every_address(waits):
    client = reader("口令")
    for path in ("/", "/static/style.css", "/story/1/thumbnail", "/download.csv", "/feed.atom", "/nothing"):
        assert client.get(path).status_code == client.get(path, auth=("me", "wrong")).status_code == 401
    assert client.get("/", auth=("me", "口令"), headers={"Host": "desk.example"}).status_code == 200


def test_wrong_passwords_are_slowed_but_lock_no_user_out(waits, monkeypatch):
    user = reader("口令")
    guesser = user.application.test_client()
    assert user.get("/", auth=("", "口令")).status_code == 200
    assert {guesser.get("/", auth=("", str(n))).status_code for n in range(20)} == {401}
    assert (len(waits), waits[0], waits[-1], sorted(waits)) == (17, 0.5, 5, waits)

    def during_a_wait(_):
        def try_both():
            answers.extend(client.get("/", auth=("", "口令")).status_code for client in (guesser, user))

        (thread := threading.Thread(target=try_both)).start()
        thread.join()

    answers = []
    monkeypatch.setattr(access.time, "sleep", during_a_wait)
    assert user.application.test_client().get("/", auth=("", "口令")).status_code == 200
    assert answers == [429, 200]


def test_every_change_needs_the_right_to_edit_and_a_form_of_the_readers_own(storage, client, page):
    stock(storage.database, make_story("题", id="1"))
    read_only = create_app(lambda: storage).test_client()
    assert not Selector(read_only.get("/story/1").text).css("form[method=post]")
    token = {"csrf_token": page("/story/1").css("[name=csrf_token]").attrib["value"]}
    stranger = client.application.test_client()
    rules = [rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]
    assert rules
    for path in (
        re.sub("<.*?>", lambda part: "pause" if "any(" in part[0] else "1", rule.rule) for rule in rules
    ):
        assert read_only.post(path, data=token).status_code == 403
        for refused in (
            client.post(path),
            stranger.post(path, data=token),
            client.post(path, data=token, headers={"Sec-Fetch-Site": "same-site"}),
        ):
            assert (refused.status_code, text(Selector(refused.text), "h1")) == (400, "Nothing was changed")
    for back, followed in (
        ("/?q=a#s1", True),
        ("//a.example", False),
        ("/\\a.example", False),
        ("/\t/a", False),
    ):
        answer = client.post("/story/1/star", data=token | {"back": back})
        assert answer.location == (back if followed else "/story/1")


def test_refusals_are_in_the_readers_language(client):
    chinese = {"Accept-Language": "zh-CN"}
    assert "密码" in reader("口令").get("/", headers=chinese).text
    for path, words in (
        ("/?since=2026-12-05&until=2026-12-01", "晚于截止日期"),
        ("/download.csv?until=x", "不是日期"),
    ):
        assert words in client.get(path, headers=chinese).text


def test_the_user_can_switch_the_language(page):
    switched = page("/boards" + address(page("/boards", page=2), "中文"))
    assert switched.css(".language").attrib["href"] == "?page=2&lang=en"
    assert text(switched, "h1") == text(page("/boards"), "h1") == "榜单"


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
        "get = app.create_app(lambda: None).test_client().get;"
        "print(app.__file__, get('/', headers={'Accept-Language': 'zh'}).text, get('/static/style.css').text)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment()).decode()
    assert re.search(r"project\.egg.*资料库还是空的.*\.masthead", output, re.S)
