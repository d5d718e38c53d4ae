"""Each example in docs/rules.md is a rule, a page and the result."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from newsspider import extract
from newsspider.page.model import Page
from newsspider.rules.boards import BoardRule
from newsspider.rules.items import Items
from newsspider.rules.page_templates import PageTemplate
from newsspider.rules.sites import SiteRule
from newsspider.rules.story_apis import StoryApi

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"^### Example: (.*?)\n(.*?)(?=^##|\Z)", MANUAL, re.MULTILINE | re.DOTALL))


def read_board(board, text, url):
    rows = [{"title": row.title, "url": row.url} | row.numbers for row in board.read(text, url)]
    return {"rows": rows} | ({"next": after} if (after := board.next_page(text, url, 1)) else {})


def read_list(site, text, url):
    links = [
        {"url": link.url, "title": link.text, "day": str(link.day)} for link in site.list_links(text, url)
    ]
    return {"links": links, "next": site.next_list_page(url)}


def read_item(site, text, url):
    [page] = site.read_items(text, url, "", datetime(2026, 12, 9, tzinfo=UTC))
    return main_fields(page)


def read_api(site, text, url):
    page = Page(site.api.page_for(url))
    assert site.api.request_for(page.url).url == url
    assert site.apply(page, text, url, None) == []
    return main_fields(page)


def main_fields(page):
    return {"url": page.url, "title": page.title, "text": page.text, "published": page.published.isoformat()}


def read_story(site, text, url):
    text = site.clean(text)
    page = extract(text, url)
    assert site.apply(page, text, url, None) == []
    copied = {name: getattr(page, name) for name in ("title", "text", "source", "extra")}
    return copied | {
        "published": page.published.isoformat(),
        "image_urls": [image.url for image in page.images],
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(load, name):
    toml, text, result = re.findall(r"```\w+\n(.*?)```", EXAMPLES[name], re.DOTALL)
    url = re.search(r"At `(.*?)`:", EXAMPLES[name])[1]
    rules = load(toml)
    rule = rules.boards[0] if rules.boards else rules.site_for(url)
    read = read_board if rules.boards else read_list if rule.is_list_page(url) else read_story
    read = read if rules.boards else read_item if rule.items else read_api if rule.api else read
    assert read(rule, text, url) == json.loads(result)


def test_no_example_is_passed_over():
    assert len(EXAMPLES) == MANUAL.count("```json") > 0


@pytest.mark.parametrize("table", [SiteRule, BoardRule, PageTemplate, StoryApi, Items])
def test_every_key_is_documented(table):
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", MANUAL, re.MULTILINE))
    keys = {field.alias or name for name, field in table.model_fields.items()}
    assert keys <= set(re.findall(r"`(\w+)`", first_cells))
