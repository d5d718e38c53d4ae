"""`status`: no site fails in silence, and a collection can be shown to be whole."""

from tests.support import bad_answers
from tests.support.pages import add_stories, headline, listing, path_of
from tests.support.site import Reply

PLAINLY = {"render": "no", "RETRY_TIMES": 0}


def test_each_trouble_is_told_apart_and_lasts_until_the_site_recovers(make_site, pg_collector):
    states = ["ok", "quiet", "blocked", "captcha", "shell", "no_stories"]
    sites = {state: make_site(f"127.0.0.{number + 2}") for number, state in enumerate(states)}
    ok, _, blocked, captcha, shell, barren = sites.values()
    given = PLAINLY | {"seeds": ",".join(site.url for site in sites.values())}

    def publish(site, count):
        start = 100 * int(site.url.split(":")[1].rpartition(".")[2])
        site["/"] = listing(*add_stories(site, range(start, start + count)))
        return [path_of(number) for number in range(start, start + count)]

    def told():
        return {row["site"]: row for row in pg_collector.status()}

    for site in sites.values():
        publish(site, 3)
    barren["/"] = listing("/about.html", title="首页")
    assert "In trouble: 127.0.0.7: no story was found" in pg_collector.run(**given).stdout

    blocked["/"], shell["/"] = Reply(status=403), bad_answers.shell()
    captcha.pages |= dict.fromkeys(publish(captcha, 5)[3:], bad_answers.captcha)
    first = None
    for run in range(4):
        publish(ok, 4 + run)
        summary = pg_collector.run(**given).stdout
        first = first or told()
    pg_collector.run(seeds=ok.url, limit=1, topic="别的", **PLAINLY)

    rows = told()
    assert [rows[f"127.0.0.{number + 2}"]["state"] for number in range(1, 6)] == states[1:]
    assert [row["healthy"] for _, row in sorted(rows.items())] == [True, True, False, False, False, False]
    assert summary.count("In trouble: ") == 4
    trouble = rows["127.0.0.4"]
    assert (trouble["reason"], trouble["example"]) == ("HTTP 403", f"{blocked.url}/")
    assert (trouble["since"], bool(trouble["last_story_at"])) == (first["127.0.0.4"]["since"], True)
    assert rows["127.0.0.5"]["example"].startswith(f"{captcha.url}/news/")
    assert "Ask it less often" in pg_collector.command("status", "--check", status=1)

    for site in (blocked, captcha, shell, barren):
        publish(site, 5)
    assert "In trouble" not in pg_collector.run(**given).stdout
    assert "ok" in pg_collector.command("status", "--check")
    assert sum(one.site == "127.0.0.5" for one in pg_collector.stories()) == 5


def test_a_sites_months_what_is_missing_and_why_each_list_ended(site, pg_collector):
    def more(path):
        return f'<a href="{path}">下一页</a>'

    site["/"] = listing("/whole/", "/cut/", title="首页")
    site["/whole/"] = listing(*add_stories(site, [1, 2], day="2026-02-01"), after=more("/whole/index_2.html"))
    site["/whole/index_2.html"] = listing(*add_stories(site, [3], day=None), *add_stories(site, [4]))
    site["/cut/"] = listing(
        *add_stories(site, [5]), (path_of(6), headline(6)), after=more("/cut/index_2.html")
    )
    site["/cut/index_2.html"] = bad_answers.captcha()
    pg_collector.crawl(site, **PLAINLY)

    [row] = pg_collector.status(site.url)
    assert row["months"] == {"2026-02": 2, "2026-03": 2, "undated": 1}
    assert row["missing"] == [{"url": site.url + path_of(6), "title": headline(6), "reason": "HTTP 404"}]
    assert row["lists"] == [
        {"url": f"{site.url}/cut/", "pages": 1, "ended": "a captcha"},
        {"url": f"{site.url}/whole/", "pages": 2, "ended": "its last page names no further one"},
    ]
    assert f"{site.url}/cut/  1 page; ended: a captcha" in pg_collector.command("status", "127.0.0.1")


def test_a_board_without_rows_is_named(site, collector, tmp_path):
    site["/hot"] = listing(*add_stories(site, [1]))
    board = '[[board]]\nname = "{}"\nportal = "a.example"\nurl = "{}/hot"\nrows = "css:{}"\n'
    board += 'fields = {{ title = "css:a" }}\n'
    rules = tmp_path / "rules.toml"
    rules.write_text(board.format("good", site.url, "li") + board.format("empty", site.url, "tr"))
    assert "In trouble: a.example empty" in collector.run("crawl", "boards", rules=rules).stdout
    assert [(row["site"], row["state"]) for row in collector.status()] == [
        ("a.example empty", "no_rows"),
        ("a.example good", "ok"),
    ]
