import random
from datetime import date
from urllib.parse import unquote

import pytest

from newsspider.config import list_words, source_lists
from newsspider.config.periods import Period
from newsspider.config.seeds import read_seeds, shipped_seeds
from newsspider.errors import BadInput
from newsspider.frontier.guesses import seed_on_each_day

BOTH = ["https://a.test/news/", "http://b.test/"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("separator", [",", "，", " ", ", ", "、", ";", "\n", "\u3000"])
def test_typed_lists(separator):
    assert read_seeds(separator.join(["a.test/news/", "http://b.test", "A.test/news/#top", ""])) == BOTH


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("localhost", "http://localhost/"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("a.test:8080", "http://a.test:8080/"),
        ("a.test:443", "https://a.test/"),
        ("//a.test/sitemap.xml", "https://a.test/sitemap.xml"),
        ("a.test/seeds.txt", "https://a.test/seeds.txt"),
        ("“http：//www。a。test/”", "http://www.a.test/"),
        ("例子.中国", "https://xn--fsqu00a.xn--fiqs8s/"),
        ("a.test/0,7340,L-1,00.html", "https://a.test/0,7340,L-1,00.html"),
        ("a.test/a,b.html?ids=1,2;3", "https://a.test/a,b.html?ids=1,2;3"),
        ("a.test/?tags=新,闻", "https://a.test/?tags=%E6%96%B0,%E9%97%BB"),
    ],
)
def test_one_seed(typed, seed):
    assert read_seeds(typed) == read_seeds([typed]) == [seed]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        "新闻网站\r\n\r\n# 注释 c.test\r\n甲报 a.test/news/ # 每天\r\nhttp://b.test\r\n",
        '名单\n名称,网址,图标\n"甲, 报",a.test/news/,c.test/1\n,,\n乙报,http://b.test,\n',
        "#;Mail;URL\r1;me@c.test;a.test/news/\r2;;http://b.test",
        "a.test/news/,甲报\nhttp://b.test,Daily B\n",
        "a.test/news/,Daily A,3\nhttp://b.test,Daily B,4\n",
        '<?xml version="1.0"?><opml><outline text="报 > 纸"><outline htmlUrl="http://c.test"'
        ' xmlUrl="https://a.test/news/"/><!-- <outline url="c.test"/> --><outline url="http://b.test"/></outline></opml>',
    ],
)
def test_saved_files(tmp_path, text, encoding):
    (tmp_path / "my seeds.csv").write_bytes(text.encode(encoding))
    assert read_seeds("my seeds.csv") == BOTH


def test_files_and_urls_mix(tmp_path):
    (tmp_path / "more").write_text("http://b.test/\nhttp://b.test/0,1,2.html")
    assert read_seeds("a.test/news/,more") == [*BOTH, "http://b.test/0,1,2.html"]


@pytest.mark.parametrize(
    "name", ["seeds.txt", "./x", "urls.csv", "data/seeds.txt", "/no/such", "C:\\a.txt", "."]
)
def test_a_missing_file_is_no_host(name):
    with pytest.raises(BadInput, match="cannot read") as error:
        read_seeds(name)
    assert name.removeprefix("./") in str(error.value)


@pytest.mark.parametrize(
    "value", ["新浪", "seeds", "ftp://a.test", "http://[bad", "a.test:99999", "me@a.test"]
)
def test_a_wrong_seed_is_named(value):
    with pytest.raises(BadInput, match="not an http or https URL") as error:
        read_seeds(f"b.test {value}")
    assert repr(value) in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.test\n\nhtp://b.test\n", "s.txt, line 3: 'htp://b.test'"),
        (b"a.test\nnonsense\n", "s.txt, line 2: 'nonsense'"),
        (b"name,url\nA,a.test\nB,none\n", "s.txt, line 3: 'none'"),
        (b"# nothing\n", "s.txt holds no URL"),
        (b"PK\x03\x04\x14\x00 a workbook", "s.txt is not an .xlsx"),
    ],
)
def test_a_wrong_file_is_named_with_the_line(tmp_path, content, message):
    (tmp_path / "s.txt").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_seeds("s.txt")


def test_any_text_gives_seeds_or_a_one_line_error(tmp_path):
    chance = random.Random(2)
    pieces = [
        *',，;\t\n"#/:@[~\0 新',
        "a.test",
        "http://",
        "url",
        "<opml>",
        "<outline url='",
        "1.2.3.4",
        ":80",
    ]
    for _ in range(1000):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 10)))
        (tmp_path / "s.txt").write_text(text, "utf-8")
        for value in ("a" + text, "s.txt"):
            try:
                assert all(seed.startswith("http") for seed in read_seeds(value))
            except BadInput as error:
                assert "\n" not in str(error)


def test_the_shipped_seeds():
    assert len(set(shipped_seeds())) == 9


def test_rows_that_look_like_headings_are_each_read_a_few_times(monkeypatch):
    words, calls = list_words.words_in, []
    monkeypatch.setattr(list_words, "words_in", lambda text: calls.append(text) or words(text))
    table = "".join(f"site {number},link {number}\n" for number in range(300)) + "甲,乙,http://b.test/\n"
    assert source_lists.list_in_file(table.encode(), "a.csv", False).urls == ["http://b.test/"]
    assert len(calls) < 10 * 300


def test_a_seed_keeps_its_date_until_the_days_are_known():
    read = read_seeds(
        "A.test/版/{date:%Y年%-m月}/{date:%d}.html, http://b.test/?m={date:%y%m},http://c.test/"
    )
    assert read[1:] == ["http://b.test/?m={date:%y%m}", "http://c.test/"]
    period = Period(date(2026, 3, 8), date(2027, 1, 1))
    filled = [url for seed in read for url, _ in seed_on_each_day(seed, period, date(2026, 3, 9))]
    assert list(map(unquote, filled)) == [
        "https://a.test/版/2026年3月/09.html",
        "https://a.test/版/2026年3月/08.html",
        "http://b.test/?m=2603",
        "http://c.test/",
    ]


@pytest.mark.parametrize("gap", ["{date:YYYY-MM-DD}", "{date:%H}", "{date:%Y", "{dates}"])
def test_a_date_in_another_notation_is_explained(gap):
    with pytest.raises(BadInput, match=r"must write its date like \{date:%Y-%m/%d\}"):
        read_seeds(f"http://a.test/{gap}/")
