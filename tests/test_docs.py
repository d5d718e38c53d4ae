"""The manual's links lead somewhere, and it names every command and setting."""

import re
from pathlib import Path

import pytest

from newsspider import settings

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*MANUAL, *sorted(ROOT.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh-CN.md"])
def test_a_readme_lists_every_page(readme):
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in prose(ROOT / readme)] == []


def test_every_command_and_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in MANUAL)
    commands = [path.stem for path in ROOT.glob("newsspider/commands/[a-z]*.py")]
    names = commands + [name for name in vars(settings) if name.startswith("NEWS_")]
    assert {"watch", "NEWS_WATCH_MIN"} <= set(names)
    assert [name for name in names if not re.search(rf"(`|scrapy |run\.py ){name}\b", manual)] == []
