import pytest

from newsspider.config.seeds import read_seeds
from newsspider.errors import BadInput
from newsspider.rules import read_rules
from newsspider.text.user_files import read_text_file
from newsspider.topics.files import load_topics

SIMPLIFIED = "chips: 芯片，半导体\nenergy: 光伏\n"
TRADITIONAL = "chips: 晶片，半導體\nenergy: 風電\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (SIMPLIFIED, name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        (SIMPLIFIED, "gbk"),
        ("a: București, thương mại\n", "utf-8"),
        ("a: 清华\n", "gbk"),
        ("a: Müller, мир\n", "utf-8"),
        (TRADITIONAL, "gbk"),
        (TRADITIONAL, "big5"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_are_read_as_editors_save_them(tmp_path, text, encoding, line_end):
    (tmp_path / "file").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_text_file(tmp_path / "file") == text


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"cannot read .*absent: No such file"):
        read_text_file(tmp_path / "absent")
    (tmp_path / "sheet").write_bytes(b"PK\x03\x04\0" + b"x" * 50)
    with pytest.raises(BadInput, match="sheet is not text"):
        read_text_file(tmp_path / "sheet")
    (tmp_path / "western").write_bytes("a: café\n".encode("cp1252"))
    with pytest.raises(BadInput, match=r"western .* in UTF-8"):
        read_text_file(tmp_path / "western")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
def test_seeds_topics_and_rules_read_alike(tmp_path, encoding):
    def saved(name, text):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    seeds = saved("seeds.txt", "# 地方新聞網站\nhttp://a.example/新聞/\n")
    assert read_seeds(seeds) == ["http://a.example/%E6%96%B0%E8%81%9E/"]
    [topic] = load_topics(saved("topics.txt", "能源: 風電, 太陽能\n"))
    assert (topic.name, topic.query) == ("能源", "風電, 太陽能")
    [rule] = read_rules(saved("r.toml", '[[site]]\nmatch = "a.example"\nsource = "regex:資料來源：(.+)"\n'))
    assert rule.table["source"] == "regex:資料來源：(.+)"


def test_chinese_far_down_a_long_file_counts(tmp_path):
    text = "http://a.example/\n" * 20_000 + SIMPLIFIED
    (tmp_path / "file").write_bytes(text.encode("gbk"))
    assert read_text_file(tmp_path / "file") == text
