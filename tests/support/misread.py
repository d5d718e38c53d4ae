"""A made-up site whose headlines are read wrongly, and a library of archived pages without a crawl."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from newsspider.config.periods import Period
from newsspider.frontier.keys import url_key
from newsspider.library.database import replace_rows
from newsspider.library.files import story_files
from newsspider.library.files.archive import ArchiveWriter
from newsspider.library.frontier.schema import pages
from newsspider.parsing.assembly import assemble
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Parser
from newsspider.parsing.story import Story
from newsspider.rules import Rules
from tests.support.pages import MENU, headline, paragraphs
from tests.support.stocking import stock

FETCHED = 1_790_000_000


def slogan(number):
    region, subject = "东南西北中"[number % 5], "山水林田湖草沙"[number % 7]
    return f"奋进新征程建功新时代{region}部地区{subject}系列专题报道"


def misread(number, info="2026-03-05 09:30 来源：示例日报", body=None, after=""):
    """The window's title and the heading are those of a campaign."""
    body = body or "".join(f"<p>{line}</p>" for line in paragraphs(number))
    return (
        f"<!doctype html><html><head><title>{slogan(number)}_示例网</title></head><body>{MENU}"
        f'<div class="article"><h1>{slogan(number)}</h1><div class="k">{headline(number)}</div>'
        f'<div class="info">{info}</div><div class="content">{body}</div></div>{after}</body></html>'
    )


def stock_pages(storage, *stories):
    """Each story is its pages by URL, as text or bytes. They are read, stored and archived as by a crawl."""
    parser, writer = Parser(Judge("auto", NEWS_WORDS), Rules(), Period()), ArchiveWriter(storage, 1)
    stored, rows = [], []
    for bodies in stories:
        captures = {
            url: Capture(url, body if isinstance(body, bytes) else body.encode(), FETCHED)
            for url, body in bodies.items()
        }

        async def read(url, number, captures=captures):
            return parser.read(captures[url], number)

        first = next(iter(captures))
        with ThreadPoolExecutor(1) as thread:  # Playwright has a loop running in this one.
            joined = thread.submit(asyncio.run, assemble(first, parser.read(captures[first]), read)).result()
        story = Story(**joined.story_fields(FETCHED))
        story.text_path = story_files.path_for(story)
        story_files.write(storage, story, story.text_path)
        stored += stock(storage.database, story)
        for url, capture in captures.items():
            path, offset = writer.write(capture)
            row = {"key": url_key(url), "url": url, "fetched_at": FETCHED, "outcome": "stored", "reason": ""}
            rows.append(row | {"is_story": True, "archive_path": path, "archive_offset": offset})
    writer.close()
    with storage.database.writing() as connection:
        replace_rows(connection, pages, rows)
    return stored
