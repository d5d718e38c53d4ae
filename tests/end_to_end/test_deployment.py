"""Installed from a wheel, deployed to Scrapyd, spread over two nodes, and stored on S3."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest
from sqlalchemy import select

from newsspider.library.analysis.topics import set_topic
from newsspider.library.schema import runs, story_changes
from newsspider.library.storage import Storage
from tests.end_to_end.test_crashes import fill
from tests.support.collector import QUICK, WORKER, Collector
from tests.support.live_site import LiveSite
from tests.support.model import KEY, Model
from tests.support.pages import add_stories, listing, picture, titles
from tests.support.processes import environment, wait_until
from tests.support.scrapyd import Scrapyd, copy_project, environment_without_project
from tests.support.services import Robot
from tests.support.stocking import REPORT
from tests.support.watching import IN_SECONDS, alert, column, follow, opened, running, wait_for_stories


@pytest.fixture
def python(tmp_path):
    return environment_without_project(tmp_path / "environment")


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path / "project")


@pytest.fixture
def make_node(tmp_path):
    nodes = []

    def make(python=None):
        nodes.append(Scrapyd(tmp_path / f"node{len(nodes)}", python))
        return nodes[-1]

    yield make
    for node in nodes:
        node.stop()


def test_installed_from_a_wheel_the_demo_and_assistants_run_in_any_folder(
    python, project, make_site, tmp_path
):
    def run(*command):
        result = subprocess.run(
            command, cwd=elsewhere, env=environment(), capture_output=True, text=True, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    run(sys.executable, "-m", "pip", "wheel", "--no-index", "--no-deps", "--no-build-isolation", project)
    run(python, "-m", "pip", "install", "--no-index", "--no-deps", *elsewhere.glob("*.whl"))
    shown = run(python.with_name("newsspider"), "demo")
    assert "Title: " in shown
    assert "serve --library demo-library" in shown
    stories = Collector(elsewhere / "demo-library").stories()
    assert len({story.group for story in stories}) < len(stories) > 20
    assert any(len(story.page_urls) == 3 for story in stories)
    watch_with_assistants(python.with_name("newsspider"), Collector(elsewhere / "watched"), make_site)


def watch_with_assistants(program, collector, make_site):
    """A model that hangs holds up no collecting, and an assistant learns who had the news first."""
    model, may_answer, title = Model(make_site()), threading.Event(), "青澜港召回一批岸桥"
    model.before = lambda body, story: may_answer.wait() and None
    sites = [LiveSite(make_site(f"127.0.0.{number}"), sections=1) for number in (1, 2)]
    settings = (
        QUICK | IN_SECONDS | {"LOG_LEVEL": "DEBUG", "LOG_FILE": (log := collector.folder.with_name("log"))}
    )
    words = [program, "crawl", "watch", "-a", f"library={collector.folder}"]
    words += model.options(**settings, NEWS_MODEL_TIMEOUT=600)
    with closing(Robot("webhook")) as robot:
        with opened(collector) as database:
            set_topic(database, "负面", "青澜港", question="这是坏消息吗？")
        alert(collector, robot, topic="负面", language="en")
        for live in sites:
            follow(collector, f"{live.site.url}/")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with running(subprocess.Popen(words, cwd=log.parent, env=environment(), **pipes)):
            wait_for_stories(collector, sites[0].old + sites[1].old)
            first = sites[1].publish(title=title, text=REPORT.split(), minutes_ahead=-2)
            wait_until(lambda: model.site.log)
            wait_for_stories(collector, [sites[0].publish(title=f"转载：{title}", text=REPORT.split())])
            may_answer.set()
            wait_until(lambda: robot.stories and not column(collector, story_changes.c.story))
            server = {"command": str(program), "args": ["mcp", "--library", str(collector.folder)]}
            event, read = asyncio.run(
                ask_what_happened("青澜港", **server, env=environment(), cwd=log.parent)
            )
    assert (event["first"]["url"], event["sites"], read["quoted"]["text"]) == (first, 2, REPORT)
    assert model.headlines == [title]
    assert "The model says yes" in robot.texts[0]
    assert KEY.encode() not in b"".join([log.read_bytes(), *collector.files(".").values()])


async def ask_what_happened(subject, **server):
    """In two calls."""
    from mcp import Client, StdioServerParameters

    async with Client(StdioServerParameters(**server)) as client:
        tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        found = await client.call_tool("events", {"query": subject, "since": "7d"})
        [event] = json.loads(found.content[0].text)["events"]
        read = await client.call_tool("read", {"id": event["first"]["id"]})
    assert tools == dict.fromkeys(("search", "read", "events", "trends", "status"), True)
    return event, json.loads(read.content[0].text)


def test_scrapyd_schedules_cancels_and_resumes(make_node, python, project, site, collector):
    node, expected = make_node(python), fill(site, 40)
    node.deploy(project)
    arguments = QUICK | {"seeds": site.url, "library": collector.folder}
    job = node.schedule(**arguments | {"DOWNLOAD_DELAY": 0.2})
    wait_until(lambda: len(site.log) > 8)
    node.call("cancel.json", [("job", job)])
    assert "the same command goes on from here" in node.log_when_finished(job)
    assert len(collector.stories()) < 40
    assert "Finished" in node.log_when_finished(node.schedule(**arguments | WORKER))
    assert collector.titles() == expected
    assert "did you mean depth?" in node.log_when_finished(node.schedule(**arguments, deph=2))


def test_two_nodes_share_a_crawl_and_one_is_killed(make_node, make_site, postgres, tmp_path):
    nodes, delay = [make_node(), make_node()], 0.25
    sites = [make_site(f"127.0.0.{number}") for number in range(1, 5)]
    both_at_work = threading.Event()

    def slowly(page):
        """So that the quicker node cannot finish alone, however late the other starts."""
        return lambda _: (both_at_work.wait(3), page)[1]

    for number, site in enumerate(sites):
        links = add_stories(site, range(number * 100, number * 100 + 40))
        site.pages = {path: slowly(site[path]) for path, _ in links} | {"/": listing(*links)}
    collector = Collector(tmp_path / "shared", postgres.new_database())
    arguments = collector.settings | {"seeds": ",".join(site.url for site in sites), "DOWNLOAD_DELAY": delay}
    arguments |= {"FILES_STORE": collector.folder, "NEWS_LEASE_SECONDS": 5, "NEWS_READERS": 1}
    arguments |= {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    # Each node has a library folder of its own, so neither can see the other's lock, as on two machines.
    jobs = [node.schedule(**arguments, USER_AGENT=f"node{index}") for index, node in enumerate(nodes)]

    def hosts_of(agent):
        return [site for site in sites if site.paths and site.log[-1].headers["User-Agent"] == agent]

    wait_until(lambda: len(hosts_of("node0")) == len(hosts_of("node1")) == 2, 120)
    victim = psutil.Process(nodes[0].jobs("running")[0]["pid"])
    workers = victim.children()
    os.kill(victim.pid, signal.SIGKILL)
    both_at_work.set()

    assert "Finished" in nodes[1].log_when_finished(jobs[1])
    assert collector.titles() == titles(n * 100 + i for n in range(4) for i in range(40))
    assert len(collector.files("stories")) == 160
    assert workers
    assert not [worker for worker in workers if worker.is_running() and worker.status() != "zombie"]
    with (
        Storage(collector.folder, {"NEWS_DATABASE": collector.database}) as storage,
        storage.database.reading() as db,
    ):
        assert sorted(db.scalars(select(runs.c.outcome))) == ["finished", "killed"]
    for site in sites:
        # Over five gaps, since a busy machine stamps a request late and so shortens the gap after it.
        gaps = site.gaps()
        assert min(sum(gaps[start : start + 5]) for start in range(len(gaps) - 4)) > 4 * delay


def test_files_on_s3_serve_the_reader_and_reparse(s3, site, collector):
    from newsspider.web.app import create_app

    expected = fill(site, 5)
    collector.crawl(site, **s3)
    assert collector.titles() == expected
    assert list(collector.files(".")) == ["library.sqlite"]
    saved = collector.stories()[0]
    with Storage(collector.folder, s3) as storage:
        with storage.files.open(saved.text_path) as file:
            text = file.read()
        assert f"Image: ../../../images/{saved.images[0]['path']}".encode() in text
        response = create_app(lambda: storage).test_client().get(f"/story/{saved.id}/picture/0")
        assert response.data == picture(1000).body

        storage.files.delete(saved.text_path)
        assert "Finished: 7 pages" in collector.run("reparse", **s3).stdout
        with storage.files.open(saved.text_path) as file:
            assert file.read() == text
