import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
CORPUS = PROJECT.parent / "shared" / "corpus"
TEXT = "江畔市第二水厂扩建工程近日完工，日供水能力提高到三十万吨，惠及城东六个街道。"


def score(*arguments):
    command = [sys.executable, PROJECT / "benchmarks" / "score.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def corpus(tmp_path):
    """Two copies of a story; the second is labelled with another title and minute."""
    html = f"<h1>第二水厂扩建工程完工</h1><div>2024-05-06 10:20 来源：江畔晚报</div><p>{TEXT}</p>"
    right = {"url": "http://news.example/1", "kind": "article", "body": TEXT, "source": "江畔晚报"}
    labels = [
        {**right, "id": "right", "title": "第二水厂扩建工程完工", "published": "2024-05-06T10:20"},
        {**right, "id": "wrong", "title": "另一个标题", "published": "2024-05-06T11:00"},
    ]
    (tmp_path / "zh").mkdir()
    (tmp_path / "zh" / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    for label in labels:
        (tmp_path / "zh" / f"{label['id']}.html.gz").write_bytes(gzip.compress(html.encode()))
    return tmp_path


def test_figures_and_the_weakest_page(corpus):
    columns, row, weakest = score(corpus, "--worst", "5").stdout.splitlines()
    figures = dict(zip(columns.split(), row.split()[2:], strict=True))
    assert [figures[name] for name in ("body", "title", "day", "minute")] == [
        "1.000",
        "0.500",
        "1.000",
        "0.500",
    ]
    assert weakest.strip() == "wrong: title 0.00, clean 0.00, minute 0.00"


@pytest.mark.parametrize(
    ("body", "clean"), [(TEXT.replace("，", "\n"), 1), (TEXT[:-8], 0), (f"{TEXT}\n完", 0)]
)
def test_one_stray_or_missing_line_makes_a_story_unclean(corpus, body, clean):
    label = {"url": "http://news.example/1", "id": "right", "body": body}
    (corpus / "zh" / "labels.jsonl").write_text(json.dumps(label))
    columns, row = score(corpus).stdout.splitlines()
    assert float(dict(zip(columns.split(), row.split()[2:], strict=True))["clean"]) == clean


def test_a_figure_under_its_floor_fails(corpus):
    result = score(corpus, "--sets", "zh", "--floors")
    assert result.returncode == 1
    assert "zh title is 0.500, under its floor" in result.stderr
    assert "zh day" not in result.stderr


def test_a_folder_without_labels_is_an_error(tmp_path):
    result = score(tmp_path)
    assert result.returncode == 2
    assert "no labelled pages" in result.stderr


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the labelled corpus is not beside the project")
def test_the_chinese_pages_hold_their_floors():
    result = score(CORPUS, "--sets", "zh", "--floors")
    assert result.returncode == 0, result.stderr
