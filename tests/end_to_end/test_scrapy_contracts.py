"""What a Scrapy user adds or sets works as Scrapy's docs say."""

import json
import re
import signal
import threading

import pytest

from newsspider import settings
from newsspider.config.arguments import NewsArguments
from tests.support.pages import add_stories, headline, listing, path_of, picture, story, titles
from tests.support.processes import GUARD, ROOT, finish, scrapy, wait_until
from tests.support.site import Reply, redirect

OWN = "tests.support.users.components"
WITH_SPIDERS = {"SPIDER_MODULES": "newsspider.spiders,tests.support.users.spiders"}


def items_in(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def test_pipelines_may_hand_on_a_copy_or_a_dict_and_name_the_pictures(site, collector):
    site["/"] = listing(*add_stories(site, [1, 2], pictures=["/a.png"]))
    site["/a.png"] = picture()
    pipelines = settings.ITEM_PIPELINES | {
        f"{OWN}.AsCopy": 50,
        f"{OWN}.AsDict": 150,
        f"{OWN}.NamedImages": 200,
    }
    pipelines["newsspider.pipelines.images.StoryImagesPipeline"] = None
    assert "2 new" in collector.crawl(site, ITEM_PIPELINES=json.dumps(pipelines)).stdout
    assert [(one.title, one.source, one.images[0]["path"]) for one in collector.stories()] == [
        (f"改：{headline(number)}", "副本", "mine/a.png") for number in (1, 2)
    ]
    assert list(collector.files("images")) == ["images/mine/a.png"]
    assert all(text.decode().startswith("Title: 改：") for text in collector.files("stories").values())


def test_a_request_is_sent_as_it_was_made_also_after_a_crash(site, pg_collector, tmp_path):
    released = threading.Event()
    site["/"] = listing()
    site["/api"] = lambda asked: (
        released.wait(100) and Reply(json.dumps([path_of(1)]), kind="application/json")
    )
    site["/twice"] = site["/once"] = site["/lambda"] = "ok"
    add_stories(site, [1])
    middlewares = json.dumps(settings.SPIDER_MIDDLEWARES | {f"{OWN}.SetsHeader": 700})
    given = WITH_SPIDERS | {"seeds": site.url, "SPIDER_MIDDLEWARES": middlewares, "NEWS_READERS": 0}
    process = pg_collector.start("crawl", "poster", "-o", tmp_path / "first.jsonl", **given)
    wait_until(
        lambda: (
            {"/api", "/lambda", "/nothing", "/once"} <= set(site.paths) and site.paths.count("/twice") == 2
        )
    )
    wait_until(lambda: "handled by a callback" in pg_collector.explain(f"{site.url}/once"))
    process.kill()
    assert "cannot be stored" in finish(process).stderr
    released.set()
    before = len(site.log)

    pg_collector.run("crawl", "poster", "-O", tmp_path / "items.jsonl", **given)

    [again] = (asked for asked in site.log[before:] if asked.path == "/api")
    assert (again.method, json.loads(again.body), again.headers["X-Own"]) == ("POST", {"page": 1}, "1")
    got = "('JsonRequest', datetime.date(2026, 3, 5), (1, b'\\xff'), {1: '一'})"
    assert {"got": got} in items_in(tmp_path / "items.jsonl")
    assert pg_collector.titles() == titles([1])
    assert (site.paths.count("/twice"), site.paths.count("/once")) == (2, 1)
    assert all(asked.headers.get("X-Middleware") for asked in site.log if asked.path != "/robots.txt")

    pg_collector.run("crawl", "poster", "-O", tmp_path / "items.jsonl", **given)
    assert all(item in items_in(tmp_path / "items.jsonl") for item in ({"missed": 404}, {"lambda": 200}))
    assert site.paths.count("/twice") == 4


def test_a_dupefilter_and_a_robots_parser_of_ones_own(site, collector):
    site["/robots.txt"] = Reply("User-agent: *\nAllow: /", kind="text/plain")
    site["/"] = listing(*add_stories(site, [1, 2, 3]))
    result = collector.crawl(
        site, DUPEFILTER_CLASS=f"{OWN}.SkipsTwos", ROBOTSTXT_PARSER=f"{OWN}.ForbidsThrees"
    )
    assert result.stdout.startswith("dupefilter opened\ndupefilter closed: finished\n")
    assert collector.titles() == titles([1])


def test_custom_settings_and_start_urls(site, collector):
    site["/"] = listing(*add_stories(site, range(9)))
    assert "2 new" in collector.run("crawl", "limited", site=site.url, **WITH_SPIDERS).stdout


def test_a_plain_spider_runs_as_in_any_project(site, tmp_path):
    for number in range(5):
        site[f"/{number}"] = listing(f"/{number + 1}")
    site["/"], file = listing("/0"), tmp_path / "items.jsonl"
    options = [f"-s{name}={value}" for name, value in (WITH_SPIDERS | {"DOWNLOAD_DELAY": 0}).items()]
    result = scrapy("crawl", "plain", "-a", f"site={site.url}", "-O", file, *options)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr
    assert items_in(file)[1:] == [{"path": f"/{number}", "depth": number + 1} for number in range(5)]
    assert site.log[-1].headers["Referer"] == f"{site.url}/4"


def test_a_replayed_page_is_the_same_kind_of_response(site, collector, tmp_path):
    site["/"] = listing(*add_stories(site, [1]))
    collector.crawl(site, topic="别的")
    collector.run("crawl", "headlines", "-O", tmp_path / "items.jsonl", seeds=site.url, **WITH_SPIDERS)
    assert {"kind": "HtmlResponse", "h1": headline(1), "flags": ["archived"]} in items_in(
        tmp_path / "items.jsonl"
    )


def test_the_stock_scheduler_is_refused_with_the_reason(site, collector):
    result = collector.crawl(site, status=2, SCHEDULER="scrapy.core.scheduler.Scheduler")
    assert result.stderr.startswith("newsspider: SCHEDULER must be")


@pytest.mark.parametrize(
    ("changed", "stories", "referer"),
    [
        ({}, [1, 2, 3, 4, 5], "/list/"),
        ({"REFERRER_POLICY": "origin", "REDIRECT_ENABLED": 0}, [1, 3, 4, 5], "/"),
        ({"REFERER_ENABLED": 0, "METAREFRESH_ENABLED": 0, "URLLENGTH_LIMIT": 100}, [1, 2], None),
    ],
)
def test_scrapys_settings_keep_their_meaning(site, collector, changed, stories, referer):
    long = f"/news/{'a' * 100}/100005.html"
    add_stories(site, range(2, 5))
    site["/list/"] = listing(path_of(1), "/moved", "/meta", "/header", long)
    site[path_of(1)], site["/a.png"], site[long] = story(1, pictures=["/a.png"]), picture(), story(5)
    site["/moved"] = redirect(path_of(2))
    site["/meta"] = f'<meta http-equiv="refresh" content="0; url={path_of(3)}">'
    site["/header"] = Reply("<p>Moved", headers={"Refresh": f"0; url={path_of(4)}"})
    collector.crawl(site, "/list/", **changed)
    assert collector.titles() == titles(stories)
    sent = {asked.path: asked.headers.get("Referer") for asked in site.log}
    assert (sent[path_of(1)], bool(sent["/a.png"])) == (referer and site.url + referer, bool(referer))


def test_help_lists_every_argument():
    shown = scrapy("crawl", "news", "--help").stdout
    assert [
        name for name in NewsArguments.model_fields if not re.search(rf"^  {name} +\w", shown, re.M)
    ] == []


def test_a_pages_links_are_all_queued_before_the_next_level_and_a_signal_gives_a_summary(site, collector):
    site["/"] = listing(*(f"/one/{number}" for number in range(3000)))
    site.otherwise = lambda asked: listing(
        *(f"/two{asked.path}/{number}" for number in range(50)), path_of(1)
    )
    process = collector.start(seeds=site.url)
    wait_until(lambda: len(site.paths) > 40)
    process.send_signal(signal.SIGTERM)
    assert "the same command goes on from here" in finish(process).stdout
    assert [path for path in site.paths[:40] if path.startswith("/two")] == []
    assert [name for name in collector.files(".work") if name.endswith(".partial")] == []


def test_the_documented_pipeline_and_spider(site, collector, tmp_path):
    (tmp_path / "mine").mkdir()
    page = (ROOT / "docs/python.md").read_text("utf-8")
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code, "utf-8")
    site["/search"] = lambda asked: listing(path_of(1), path_of(2)) if asked.body == b"q=chips" else ""
    site[path_of(1)], site[path_of(2)] = (
        story(1, pictures=["/a.png"]),
        story(2, title="广告：青川县道路完成改造"),
    )
    env = {"SCRAPY_SETTINGS_MODULE": "mine.settings", "PYTHONPATH": f"{GUARD}:{tmp_path}"}
    assert "1 dropped by a pipeline" in collector.run("crawl", "search", site=site.url, env=env).stdout
    [saved] = collector.stories()
    assert (saved.extra, saved.images) == ({"length": str(len(saved.text))}, [])
