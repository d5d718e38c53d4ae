import pytest

MATCHES = [
    *("*", "a.example", "news.a.example", "a.example/video/", "http://a.example/video/*/live"),
    *("127.0.0.1", "127.0.0.1:8080", "news*.b.example", "*.c.example", "例子.example/新闻/", "regex:/amp/"),
]


@pytest.mark.parametrize(
    ("url", "match"),
    [
        ("https://www.a.example:8443/x", "a.example"),
        ("http://nota.example/", "*"),
        ("http://a.example.org/?a.example", "*"),
        ("http://m.news.a.example/video/1", "news.a.example"),
        ("http://a.example/video/1", "a.example/video/"),
        ("https://a.example/video/1/live.html", "http://a.example/video/*/live"),
        ("http://127.0.0.1:8080/", "127.0.0.1:8080"),
        ("http://127.0.0.1:8081/", "127.0.0.1"),
        ("http://news2.b.example/", "news*.b.example"),
        ("http://c.example", "*.c.example"),
        ("http://xn--fsqu00a.example/%E6%96%B0%E9%97%BB/1", "例子.example/新闻/"),
        ("http://news.a.example/amp/1", "regex:/amp/"),
    ],
)
def test_the_closest_rule_wins_in_any_order(load, url, match):
    for matches in (MATCHES, MATCHES[::-1]):
        assert load("".join(f'[[site]]\nmatch = "{each}"\n' for each in matches)).site_for(url).name == match


def test_a_rule_covers_its_list_on_another_host_and_nothing_else_there(load):
    rules = load('[[site]]\nmatch = "a.example"\npaging = "http://api.b.example/roll?p={page}"')
    assert rules.site_for("http://api.b.example/roll?p=2").name == "a.example"
    assert rules.site_for("http://api.b.example/other") is None


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/news/1.html", "story"),
        ("/2026/12.htm", "story"),
        ("/news/", "list"),
        ("/news/?sort=new", "list"),
        ("/news/index_2.html", "list"),
        ("/roll/3", "list"),
        ("/news/1.html?print=1", "never"),
        ("/video/2026/12.htm", "never"),
        ("/files/a.pdf", "never"),
        ("/a.pdf.html", None),
    ],
)
def test_kinds_of_address(site, path, kind):
    rule = site(
        """stories = ["/news/", 'regex:/\\d{4}/\\d+\\.htm$']
        lists = ["/news/", "a.example/news/index*.html"]
        never = ["/video/", "*?print=", "*.pdf$"]
        paging = "/roll/{page}" """
    )
    assert rule.kind_of(f"http://a.example{path}") == kind


@pytest.mark.parametrize(
    ("paging", "paths"),
    [
        ('"/n/index_{page}.html"', "/n/ /n/index_2.html /n/index_3.html"),
        ('"/*/index_{page}.html"', "/x/y/index.html /x/y/index_2.html /x/y/index_3.html"),
        ('{ url = "/n/index_{page}.htm", second = 1 }', "/n/index.htm /n/index_1.htm /n/index_2.htm"),
        ('"http://a.example/l?page={page}&n=20"', "/l?n=20 /l?page=2&n=20 /l?page=3&n=20"),
        ('"/l?n=20&page={page}&utm_source=x"', "/l?n=20&page=0 /l?n=20&page=1 /l?n=20&page=2"),
        ('"/blog/page/{page}/"', "/blog/ /blog/page/2/"),
        ('"/cm_{page:02}.js"', "/cm.js /cm_02.js /cm_03.js"),
        ('"/新闻/{page}"', "/%E6%96%B0%E9%97%BB/ /%E6%96%B0%E9%97%BB/2"),
        ('{ url = "/l?from={page}", step = 20, pages = 3 }', "/l?from=0 /l?from=20 /l?from=40 end"),
        (
            '{ url = "/n/{page}.htm", first = "/n.htm", second = 2, step = -1 }',
            "/n.htm /n/2.htm /n/1.htm end",
        ),
        ('["/a/{page}", "/b/{page}"]', "/b/7 /b/8"),
        ('"/n/index_{page}.html"', "/n/story_2.html end"),
    ],
)
def test_paging(site, paging, paths):
    rule = site(f"paging = {paging}")
    urls = [None if path == "end" else f"http://a.example{path}" for path in paths.split()]
    assert [rule.next_list_page(url) for url in urls[:-1]] == urls[1:]


def test_a_template_for_every_section_does_not_make_lists_of_stories(site):
    rule = site('paging = "/*/index_{page}.html"')
    assert rule.is_list_page("http://a.example/world/index_2.html")
    assert rule.kind_of("http://a.example/world/ferry-runs-at-night/") is None
