import json

from tests.support.commands import command


def test_sources_from_first_to_last(tmp_path):
    def sources(*words):
        return command("sources", *words, "--library", tmp_path / "new")

    wrong = sources("add", "a.example", "--since", "soon")
    assert (wrong.returncode, (tmp_path / "new").exists()) == (2, False)

    (tmp_path / "seeds.csv").write_text("名称,网址\n甲,b.example/news\n乙,b.example/sport\n", "gbk")
    (tmp_path / "r.toml").write_text('[[site]]\nmatch = "a.example"\nheaders = { Cookie = "id=hush" }')
    options = ("--since", "2026-01-02", "--rules", tmp_path / "r.toml")
    added = sources("add", "http://me:hush@a.example", tmp_path / "seeds.csv", "c.example", *options)
    assert added.stdout == "Added 4 sources\n"

    assert sources("pause", "b.example").stdout.count("Paused") == 2
    assert sources("remove", "http://c.example").stdout == "Removed https://c.example/\n"
    unknown = sources("remove", "1", "d.example")
    assert (unknown.returncode, "d.example is not a source" in unknown.stderr) == (2, True)

    listing = sources("list", "--json").stdout
    assert [(row["url"], row["since"], row["paused"]) for row in map(json.loads, listing.splitlines())] == [
        ("http://a.example/", "2026-01-02", False),
        ("https://b.example/news", "2026-01-02", True),
        ("https://b.example/sport", "2026-01-02", True),
    ]
    table = sources("list").stdout
    assert "r.toml" in table
    assert "hush" not in listing + table


def test_outlets_by_name_and_a_file_with_a_bad_row(tmp_path):
    def sources(*words):
        return command("sources", *words, "--library", tmp_path / "new")

    unknown = sources("add", "人民")
    assert (unknown.returncode, "the nearest: 人民网" in unknown.stderr) == (2, True)
    assert json.loads(sources("find", "中新", "--json").stdout)["url"] == "https://www.chinanews.com.cn/"
    assert not (tmp_path / "new").exists()

    (tmp_path / "list.csv").write_text(
        "名称,网址\n甲报,a.example\n乙报,待补充\n,https://www.people.com.cn", "gbk"
    )
    partly = sources("add", tmp_path / "list.csv")
    assert (partly.returncode, partly.stdout) == (2, "Added 2 sources; 1 could not be read\n")
    assert "list.csv, line 3: '待补充'" in partly.stderr
    assert sources("pause", "甲报", "人民网").stdout.count("Paused") == 2
    again = sources("add", "人民日报").stdout
    assert again == "Added 0 sources\nResumed https://www.people.com.cn/, which was paused\n"
    assert [json.loads(line)["name"] for line in sources("list", "--json").stdout.splitlines()] == [
        "甲报",
        "人民网",
    ]
