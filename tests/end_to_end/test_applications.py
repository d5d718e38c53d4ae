"""Pages that are awkward in a browser, in real Chromium."""

import json

import pytest

from tests.support.pages import add_stories, headline, links, listing, paragraphs, titles
from tests.support.processes import BROWSER, GUARD
from tests.support.scripted import script, shell
from tests.support.site import Reply

pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed (apt-get install chromium)")


def application(site, code, body, style=""):
    site["/app.js"] = script(code)
    site["/"] = (
        f'<!doctype html><title>示例网</title><style>{style}</style>{body}<script src="/app.js"></script>'
    )


def locked_in_a_wrapper(site):
    rows = add_stories(site, range(100, 112))
    site["/rest"] = links(*rows[6:])
    application(
        site,
        """wrap.onscroll = async () => { if (wrap.scrollTop > 900 && !wrap.done) {
            wrap.done = true; feed.innerHTML += await (await fetch("/rest")).text() } }""",
        f'<div id="wrap"><div id="feed">{links(*rows[:6])}</div></div>'
        "<dialog open>您接受 Cookie 吗？<button>接受",
        "#wrap { height: 100vh; overflow: hidden } li { height: 300px }",
    )
    return range(100, 112)


def rows_redrawn_late_by_the_window(site):
    application(
        site,
        f"""const rows = {json.dumps(add_stories(site, range(200, 218)))};
        const draw = () => {{ const first = Math.floor(scrollY / 250);
          feed.innerHTML = rows.slice(first, first + 5).map(([url, text], n) =>
            `<a href="${{url}}" style="position:absolute;top:${{(first + n) * 250}}px">${{text}}</a>`)
            .join("") }};
        onscroll = () => setTimeout(draw, 40); draw()""",
        '<div id="feed" style="height:4500px"></div>',
    )
    return range(200, 218)


def routes_into_closed_shadow_roots(site):
    found = {number: [headline(number), paragraphs(number)] for number in (300, 301, 302)}
    application(
        site,
        f"""const found = {json.dumps(found)}, id = location.hash.split("id=")[1];
        const shadow = (host, html) =>
          Object.assign(host.attachShadow({{mode: "closed"}}), {{innerHTML: html}});
        if (id) {{
          app.innerHTML = document.title = found[id][0];
          const root = shadow(app, "<h1><slot></slot></h1><div>2026-03-05 09:30</div><section>");
          shadow(root.lastChild, `<p>${{found[id][1].join("<p>")}}`);
        }} else shadow(app, Object.keys(found)
          .map((n) => `<li><a href="#!read?id=${{n}}">${{found[n][0]}}</a>`).join(""))""",
        '<div id="app"></div>',
    )
    return found


def behind_a_computed_cookie(site):
    site["/"] = listing(*add_stories(site, range(400, 403)))
    gate = shell(
        "setTimeout(() => { document.cookie = 'pass=' + 6 * 7; location.href = location.href }, 50)", "稍候"
    )
    pages, site.pages = site.pages, {"/robots.txt": ""}
    site.otherwise = lambda asked: pages[asked.path] if "pass=42" in asked.headers.get("Cookie", "") else gate
    return range(400, 403)


def in_many_modules(site):
    for number in range(170):
        site[f"/chunk{number}.js"] = script("window.loaded = (window.loaded ?? 0) + 1")
    markup = json.dumps(links(*add_stories(site, range(500, 503))))
    chunks = "".join(f'<script src="/chunk{number}.js"></script>' for number in range(170))
    application(site, f"if (loaded === 170) app.innerHTML = {markup}", f'<div id="app"></div>{chunks}')
    return range(500, 503)


def test_each_is_collected_by_the_first_browser_that_starts(make_site, collector, tmp_path):
    (tmp_path / "chromium").write_text("#!/bin/sh\necho 'not a snap cgroup' >&2; exit 1\n")
    (tmp_path / "chromium").chmod(0o755)
    (tmp_path / "microsoft-edge").symlink_to(GUARD / "chromium")
    kinds = (
        *(locked_in_a_wrapper, rows_redrawn_late_by_the_window, routes_into_closed_shadow_roots),
        *(behind_a_computed_cookie, in_many_modules),
    )
    sites = [make_site(f"127.0.0.{2 + index}") for index in range(len(kinds))]
    numbers = [number for kind, site in zip(kinds, sites, strict=True) for number in kind(site)]
    collector.run(seeds=" ".join(site.url for site in sites), env={"PATH": str(tmp_path)}, timeout=200)
    assert collector.titles() == titles(numbers)
    assert all(story.text.count("记者获悉") == 3 for story in collector.stories())


def test_a_cdn_that_forbids_or_fails_is_named_and_asked_again(make_site, collector):
    site, cdn = make_site(), make_site("127.0.0.2")
    cdn["/app.js"] = script(f"app.innerHTML = {json.dumps(links(*add_stories(site, range(3))))}")
    site["/"] = f'<title>示例网</title><div id="app"></div><script src="{cdn.url}/app.js"></script>'
    for robots, cause in (
        (Reply("", 503), "HTTP 503"),
        ("User-agent: *\nDisallow: /", "forbidden by robots.txt"),
    ):
        cdn["/robots.txt"] = robots
        collector.run(seeds=site.url, NEWS_ALLOW_PRIVATE=True, RETRY_ENABLED=False)
        [row] = collector.status()
        assert "127.0.0.2" in row["reason"] and cause in row["reason"] and "Chromium" not in row["advice"]
    assert cdn.paths == []
    cdn["/robots.txt"] = ""
    collector.run(seeds=site.url, NEWS_ALLOW_PRIVATE=True)
    assert collector.titles() == titles(range(3))
