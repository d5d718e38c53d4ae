import json
import os

import pytest
from parsel import Selector

from newsspider.library.storage import Storage
from newsspider.trial.outcome import STORIES, try_source
from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support import bad_answers, pages
from tests.support.commands import command
from tests.support.processes import environment
from tests.support.screens import texts
from tests.support.site import Reply, redirect

QUICK = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}


@pytest.fixture(autouse=True)
def guarded(monkeypatch):
    wanted = environment()
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    for name, value in wanted.items():
        monkeypatch.setenv(name, value)


def test_a_trial_shows_the_first_stories_politely_and_stores_nothing(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    site["/"] = pages.listing(*pages.add_stories(site, range(20)))
    site["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {pages.path_of(0)}", kind="text/plain")
    settings = ("DOWNLOAD_DELAY=0.2", "NEWS_DATABASE=", "FILES_STORE=files", "NEWS_TOPIC=别的")
    tried = command("sources", "try", site.url, "--json", *(word for one in settings for word in ("-s", one)))
    stories = list(map(json.loads, tried.stdout.splitlines()))
    assert (tried.returncode, list(tmp_path.iterdir())) == (0, []), tried.stderr
    assert 0 < len(stories) <= STORIES and all(one["published"] and one["source"] for one in stories)
    assert {one["title"] for one in stories} <= set(map(pages.headline, range(1, 20)))
    assert pages.path_of(0) not in site.paths and len(site.paths) < 12
    assert sum(site.gaps()) > 0.1 * len(site.paths)


def test_the_reader_tries_with_the_librarys_rules(site, tmp_path):
    site["/"], site["/a/"] = pages.listing("/a/"), pages.listing("/a/b/")
    site["/a/b/"] = pages.listing(*pages.add_stories(site, range(2)))
    (tmp_path / "r.toml").write_text('[[site]]\nmatch = "127.0.0.1"\nsource = "css:.nav a"')
    command("rules", "add", tmp_path / "r.toml", "--library", tmp_path / "library")
    with Storage(tmp_path / "library") as storage:
        app = create_app(lambda: storage, Reader(settings=QUICK, edit=True))
        app.config["WTF_CSRF_ENABLED"] = False
        shown = Selector(app.test_client().post("/start", data={"url": site.url, "try": "yes"}).text)
    assert set(texts(shown, "#trial .headline")) == set(map(pages.headline, range(2)))
    assert texts(shown, "#trial .facts span") == ["首页"] * 2
    assert command("sources", "list", "--json", "--library", tmp_path / "library").stdout == ""


@pytest.mark.parametrize("cause", ["captcha", "private", "no_stories"])
def test_a_trial_says_why_there_is_no_story(site, make_site, cause):
    other = make_site("127.0.0.2")
    site["/"] = {
        "captcha": pages.listing(*map(pages.path_of, range(5))),
        "private": redirect(other.url),
    }.get(cause, pages.listing("/about/"))
    site.otherwise = bad_answers.captcha if cause == "captcha" else site.otherwise
    trial = try_source(site.url, [], QUICK)
    assert (trial.stories, trial.reason, bool(trial.advice), other.log) == ([], cause, True, [])
