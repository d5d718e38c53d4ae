import pytest

from newsspider.errors import BadInput
from newsspider.text.user_files import read_text_file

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
        ("a: 芯片\n", "gbk"),
        ("a: București, thương mại\n", "utf-8"),
        ("a: 清华\n", "gbk"),
        ("a: 最全\n", "utf-16-le"),
        ("a: Müller, мир\n", "utf-8"),
        (TRADITIONAL, "gbk"),
        (TRADITIONAL, "big5"),
        ("people: Müller, café\n", "cp1252"),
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
