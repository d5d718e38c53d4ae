"""A seeded property: whatever bad answers sites give for some runs, two healthy runs make the library whole.

SEEDS=200 tries so many sites. They are crawled side by side, each on a loopback address of its own.
"""

import os
import random
from dataclasses import replace

import pytest

from tests.support import bad_answers
from tests.support.collector import Collector
from tests.support.pages import headline, listing, paragraphs, path_of, picture, story
from tests.support.site import Reply

SEEDS = range(int(os.environ.get("FIRST_SEED", 0)), int(os.environ.get("SEEDS", 6)))
BAD_RUNS, A_PAGE = 4, 3
SECTIONS = ("/china/", "/world/")


class FickleSite:
    def __init__(self, site, seed):
        self.site, self.chance, self.bad = site, random.Random(seed), {}
        self.next_number = 1000 * (seed + 1)
        self.listed = {section: [] for section in SECTIONS}
        self.pages = {"/": listing(*((path, "栏目") for path in SECTIONS), title="首页")}
        self.pages["/verify"] = bad_answers.captcha()
        site.otherwise = self.answer
        self.publish(SECTIONS[0], 7)
        self.publish(SECTIONS[1], 2, pages=2)

    def publish(self, section, count, pages=1):
        for number in range(self.next_number, self.next_number + count):
            paths = [
                path_of(number).replace(".html", f"_{n}.html" if n > 1 else ".html")
                for n in range(1, pages + 1)
            ]
            for n, path in enumerate(paths):
                pager = "".join(
                    f"<b>{m + 1}</b>" if m == n else f'<a href="{other}">{m + 1}</a>'
                    for m, other in enumerate(paths)
                )
                pictures = [f"/p/{number}.png"] * (number % 4 == 0)
                after = f'<div class="pages">{pager}</div>' * (pages > 1)
                self.pages[path] = story(
                    number, text=paragraphs(f"{number} {n}"), pictures=pictures, after=after
                )
            self.pages[f"/p/{number}.png"] = picture(number)
            self.listed[section].insert(0, (paths[0], headline(number)))
        self.next_number += count
        rows = self.listed[section]
        for start in range(0, len(rows), A_PAGE):
            page = start // A_PAGE + 1
            more = f'<a href="{section}index_{page + 1}.html">下一页</a>' * (start + A_PAGE < len(rows))
            path = section if page == 1 else f"{section}index_{page}.html"
            self.pages[path] = listing(*rows[start : start + A_PAGE], after=more)

    def misbehave(self):
        """Some pages at random, or all of one sort in one way."""
        chance, kinds = self.chance, sorted(bad_answers.KINDS)
        mood = chance.choice(["some", "some", "many", "stories", "lists", "all", "robots", "well"])
        paths = [path for path in self.pages if path != "/verify"]
        if mood in ("some", "many"):
            self.bad = {
                path: chance.choice(kinds)
                for path in paths
                if chance.random() < (0.2 if mood == "some" else 0.6)
            }
        elif mood == "robots":
            self.bad = {"/robots.txt": chance.choice([*SECTIONS, "/news/", "/"])}
        else:
            starts = {"stories": "/news/", "lists": SECTIONS, "all": "/", "well": ()}[mood]
            self.bad = dict.fromkeys(
                (path for path in paths if path.startswith(starts)), chance.choice(kinds)
            )
        if self.bad.get("/") == "off the site":  # Wherever a seed leads is crawled.
            del self.bad["/"]
        self.publish(chance.choice(SECTIONS), chance.randrange(5))

    def answer(self, asked):
        page, kind = self.pages.get(asked.path), self.bad.get(asked.path)
        if asked.path == "/robots.txt" and kind:
            return Reply(f"User-agent: *\nDisallow: {kind}", kind="text/plain")
        if page is None:
            return Reply(status=404)
        return bad_answers.KINDS[kind](page if isinstance(page, str) else "<p>no picture") if kind else page


def contents(collector):
    stories = {saved.url: replace(saved, fetched_at="", score=0) for saved in collector.stories()}
    return stories, collector.files("stories"), collector.files("images"), collector.files("versions")


@pytest.mark.timeout(240 + 6 * len(SEEDS))
def test_two_healthy_runs_make_the_library_that_of_an_undisturbed_crawl(make_site, collector, tmp_path):
    sites = [FickleSite(make_site(f"127.0.{seed // 200}.{seed % 200 + 2}"), seed) for seed in SEEDS]
    given = {
        "seeds": ",".join(one.site.url for one in sites),
        "render": "no",
        "RETRY_TIMES": 0,
        "timeout": 600,
    }
    for _ in range(BAD_RUNS):
        for one in sites:
            one.misbehave()
        collector.run(**given)
        headlines = {title for one in sites for rows in one.listed.values() for _, title in rows}
        # A notice that has a date, no telling word and no copy elsewhere can be told only by a later look.
        assert set(collector.titles()) - headlines <= {"小站今日闭门扫尘"}
    for one in sites:
        one.bad = {}
    for _ in range(2):
        collector.run(**given)
    calm = Collector(tmp_path / "calm")
    calm.run(**given)

    assert len(calm.stories()) == sum(len(rows) for one in sites for rows in one.listed.values())
    for found, expected in zip(contents(collector), contents(calm), strict=True):
        assert [name for name in found | expected if found.get(name) != expected.get(name)] == []
    assert [row["site"] for row in collector.status() if not row["healthy"]] == []
