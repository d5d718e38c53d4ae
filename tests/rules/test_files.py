import random
import subprocess
import sys
from datetime import timedelta

import pytest

from newsspider.errors import BadInput
from newsspider.page.model import Page
from newsspider.rules import load_rules
from newsspider.rules.boards import BoardRule
from newsspider.rules.sites import SiteRule
from newsspider.rules.written import digest_of

SITE = '[[site]]\nmatch = "a.example"\n'
BOARD = '[[board]]\nname = "hot"\nurl = "http://a.example/"\nrows = "css:li"\n'


def test_no_rules_cost_no_imports():
    script = (
        "import sys; from newsspider.rules import load_rules\n"
        "assert load_rules(None).site_for('http://a.example/') is None\n"
        "print(*{'pydantic', 'parsel', 'regex', 'jmespath', 'scrapy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_folder_as_windows_and_macos_leave_it(tmp_path):
    (tmp_path / "a.TOML").write_bytes((SITE + 'name = "青澜在线"').replace("\n", "\r\n").encode("gbk"))
    (tmp_path / "b.toml").write_text(BOARD, "utf-16")
    (tmp_path / "._b.toml").write_bytes(b"\0\5")
    (tmp_path / "notes.txt").write_text("not rules")
    rules = load_rules(str(tmp_path))
    assert [rule.name for rule in rules.sites + rules.boards] == ["青澜在线", "hot"]


def test_missing_files(tmp_path):
    with pytest.raises(BadInput, match=r"holds no \.toml file"):
        load_rules(str(tmp_path))
    with pytest.raises(BadInput, match=r"cannot read .*absent\.toml"):
        load_rules(str(tmp_path / "absent.toml"))


def test_the_digest_follows_the_rules_and_not_their_comments(load):
    plain, commented, other = (
        digest_of(load(text).written) for text in (SITE, f"# mine\n{SITE}", SITE + "delay = 1")
    )
    assert plain == commented != other


def test_request_settings(site):
    rule = site(
        'encoding = "GB2312"\ntimezone = "UTC+8"\nproxy = "proxy.example:3128"\ntimeout = "2m"\n'
        'delay = 0\nconcurrency = 2\nheaders = { Cookie = "a=1" }'
    )
    assert (rule.encoding, rule.timezone.utcoffset(None)) == ("gbk", timedelta(hours=8))
    assert (rule.proxy, rule.headers) == ("http://proxy.example:3128", {"Cookie": "a=1"})
    assert (rule.timeout, rule.delay, rule.concurrency) == (120, 0, 2)
    assert (site("").name, site("").delay, site("").headers) == ("a.example", None, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SITE + 'titel = "css:h1"', "[[site]] 1 (a.example): titel: unknown key; did you mean title?"),
        (SITE + 'body = "css:p"', "did you mean text?"),
        (SITE + "[[site]]\ndelay = 1", "[[site]] 2: match: is missing"),
        ("[[site]]\nmatch = []", "match: is empty"),
        ('[[site]]\nmatch = "a b"', "match: 'a b' is not a host"),
        ("# none yet", "holds no rules"),
        (SITE + "delay =\xa01", "use plain ASCII"),
        ("[[sites]]", "'sites' is unknown here"),
        ("site = 3", "must be a table"),
        (SITE + SITE, "match 'a.example' is already used in"),
        (SITE + 'title = "h1"', "title: 'h1' must start with css:"),
        (SITE + "title = 3", "title: must be text"),
        (SITE + 'title = "css:h1["', "title: not a CSS selector"),
        (SITE + 'title = "xpath://h1["', "title: not an XPath"),
        (SITE + 'title = "json:a..b"', "title: not a JMESPath"),
        (SITE + 'title = "json:run(a)"', "there is no function run()"),
        (SITE + 'fields = { a = "regex:(" }', "fields.a: not a regular expression"),
        (SITE + 'remove = ["css:p", "json:a"]', "remove (entry 2): only css:"),
        (SITE + r"stories = '/\d+'", "start it with regex:"),
        (SITE + 'paging = "/list"', "paging: '/list' must have {page}"),
        (SITE + 'paging = { url = "/{page}", stap = 2 }', "paging.stap: unknown key; did you mean step?"),
        (SITE + 'encoding = "rot13"', "encoding: 'rot13' is not an encoding"),
        (SITE + 'timezone = "../Mars"', "is not a time zone"),
        (SITE + 'proxy = "socks5://me:secret@h"', "proxy: must be an address"),
        (SITE + r'headers = { A = "1\nB: 2" }', "headers.A: must be on one line"),
        (SITE + "delay = -1", "delay: must be greater than or equal to 0"),
        (SITE + "timeout = 0", "timeout: must be greater than 0"),
        (SITE + "concurrency = true", "concurrency: must be a number"),
        (SITE + r'title = "regex:\d"', "'single quotes'"),
        (SITE + "title = “css:h1”", "line 3, column 9); outside quotes, use plain ASCII"),
        (SITE + 'fields = { 编辑 = "css:b" }', "put a Chinese key in"),
        (BOARD.replace("http:", "file:"), "(hot): url: 'file://a.example/' is not an http"),
        (BOARD + BOARD, "name 'hot' for a.example is already used"),
        (BOARD + 'period = "2d"', "period: must be whole minutes"),
        (BOARD + 'period = ["25:00"]', "is not a time of day"),
        (BOARD + 'paging = "/{page}"', "pages is missing"),
        (BOARD + "pages = 3", "pages needs next"),
        (BOARD.replace("css:", "regex:"), "rows has no named groups"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_an_error_names_the_file_the_key_and_the_cause(load, text, message):
    with pytest.raises(BadInput) as raised:
        load(text)
    assert "rules.toml" in str(raised.value)
    assert message in str(raised.value)
    assert "secret" not in str(raised.value)


def test_any_value_gives_a_working_rule_or_a_one_line_error(load):
    chance = random.Random(1)
    starts = ["css:", "xpath:", "json:", "regex:", "http://a.example/", "/", "", ""]
    pieces = [*"ap*./[]()@:|$?=1- 中", "{page}", "\\\\", "\\n", "\\u0000", "::text", "count(", "(?P<url>.)"]
    others = ["0", "-1", "1.5", "nan", "true", "[]", "[[]]", "{}", "{a = 1}", "2026-12-03", "08:00:00"]
    url, html = (
        "http://a.example/1",
        '<li><a href="/1">1</a><!-- c --><script>x = {"a": [1, {"p": 2}]}</script>',
    )
    for _ in range(2500):
        start, table = chance.choice([(SITE, SiteRule), (BOARD, BoardRule)])
        key = chance.choice([field.alias or name for name, field in table.model_fields.items()])
        text = chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randint(0, 3)))
        value = chance.choice(
            [f'"{text}"'] * 3 + [f'["{text}"]', f'{{url = "{text}"}}', chance.choice(others)]
        )
        lines = [line for line in start.splitlines() if not line.startswith(f"{key} =")]
        try:
            rules = load("\n".join([*lines, f"{key} = {value}"]))
        except BadInput as error:
            assert str(error).isprintable()
            continue
        for board in rules.boards:
            assert all(row.title or row.url or row.fields for row in board.read(html, url))
            assert board.next_page(html, url, 1) != board.url
        if site := rules.site_for(url):
            assert set(site.apply(Page(url), site.clean(html), url, None)) <= {key, "url"}
            assert all(link.url.startswith("http") for link in site.list_links(html, url) or ())
            assert site.next_list_page(url) is None or site.kind_of(url)


@pytest.mark.parametrize(("written", "meant"), [('"yes"', "yes"), ("false", "no"), ('"auto"', "auto")])
def test_render_may_be_a_word_or_a_boolean(tmp_path, written, meant):
    (tmp_path / "rules.toml").write_text(f'[[site]]\nmatch = "news.example"\nrender = {written}')
    assert load_rules(tmp_path).sites[0].render == meant
