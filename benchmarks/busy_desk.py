"""The library of a busy desk: the generated stories of search.py, as one month of 500 sources."""

import io
import random
import time
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from PIL import Image
from search import Language, filled
from sqlalchemy import Connection, Text, cast, func, literal, select

from newsspider.alerts.setup import add_channel
from newsspider.frontier.answers import Fate
from newsspider.frontier.keys import url_key
from newsspider.library.alerts import messages
from newsspider.library.analysis import analyser, topics
from newsspider.library.analysis.schema import story_events, topic_marks
from newsspider.library.analysis.schema import topics as topic_rows
from newsspider.library.database import insert_rows
from newsspider.library.files.archive import ArchiveWriter
from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.library.schema import (
    board_rows,
    board_snapshots,
    pictures,
    run_counts,
    runs,
    stories,
    story_texts,
)
from newsspider.library.sites.schema import site_health
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from newsspider.library.stories import lookups, search_index
from newsspider.parsing.capture import Capture
from newsspider.search.tokens import story_tokens
from newsspider.text.reasons import Reason
from newsspider.text.words import words_in

SITES = [f"site{number}.example" for number in range(500)]
DAYS, TOPICS, BOARDS, RANKS, RUNS, LISTS_A_SITE = 30, 7, 5, 50, 100, 20


def busy_desk(folder: Path, count: int, language: Language) -> Storage:
    """One that is there is used again."""
    storage = filled(folder, count, language)
    database = storage.database
    with database.reading() as connection:
        if sources.all_sources(connection):
            return storage
    for number in range(TOPICS):
        topics.set_topic(
            database, f"t{number}", language.words[500 + number], "mention" if number else "about"
        )
    for number in range(3):
        add_channel(database, f"alert {number}", None, f"http://127.0.0.1:9/{number}", topic=f"t{number}")
    with database.writing() as connection:
        for fill in (_stories, _rising_words, _boards, _runs, _frontier):
            fill(connection, count)
        _files(storage, connection, count)
        _archive(storage, connection, count)
        sources.add(connection, [f"http://{site}/" for site in SITES], datetime.now())
        for number in range(300):
            messages.add(connection, 1 + number % 3, messages.Message("stories", "News", [], time.time()))
    while True:  # Subjects are learned, but the stories came with their tags.
        with database.writing() as connection:
            connection.execute(topic_rows.update().values(retag_below=2))
        if analyser.catch_up(database):
            return storage


def _stories(connection: Connection, count: int) -> None:
    """Events have five stories, but the newest has a thousand."""
    number = stories.c.number
    moment = time.time() - (count - number) * (DAYS * 86_400 / count)
    site = literal("site") + cast(number % len(SITES), Text) + ".example"
    times = {"published": "%Y-%m-%dT%H:%M:%S", "day": "%Y-%m-%d"}  # in China, as pages there give them
    values = {name: func.strftime(form, moment + 8 * 3600, "unixepoch") for name, form in times.items()}
    values |= {"moment": moment, "fetched_at": moment, "site": site, "outlet": stories.c.source}
    values |= {"url": literal("http://") + site + "/" + stories.c.id + ".html"}
    connection.execute(stories.update().values(values))
    event = literal("e") + cast(func.min(number, count - 1000) // 5, Text)
    placed = select(number, event, literal(0))
    connection.execute(story_events.insert().from_select(["story", "event", "placed_by"], placed))
    for chosen in range(1, min(count, 5000), 25):
        lookups.set_star(connection, str(chosen), True)
        connection.execute(
            topic_marks.insert().values(story_id=chosen, topic=f"t{chosen % TOPICS}", fits=True)
        )


def _rising_words(connection: Connection, count: int) -> None:
    """The newest stories begin with a new word, made of two characters that most stories have."""
    texts = select(stories.c.number, stories.c.title, story_texts.c.text).join(story_texts)
    rows = connection.execute(texts.where(stories.c.number > count * 0.96)).all()
    common = [one for one, _ in Counter("".join(row.text for row in rows)).most_common(100) if one.isalpha()]
    words = [word for word in map("".join, pairwise(common)) if words_in(word) == [word]][:12]
    for number, title, text in rows:
        word = words[number % len(words)]
        search_index.remove(connection, number, story_tokens(title, text))
        search_index.add(connection, {number: story_tokens(f"{word}：{title}", f"{word}，{text}")})
        connection.execute(stories.update().filter_by(number=number).values(title=f"{word}：{title}"))
        connection.execute(story_texts.update().filter_by(story=number).values(text=f"{word}，{text}"))


def _files(storage: Storage, connection: Connection, count: int) -> None:
    Image.effect_noise((1600, 1200), 40).save(picture := io.BytesIO(), "JPEG")
    storage.images.write("full/1.jpg", picture.getvalue())
    storage.files.write("attachments/1.pdf", bytes(1_000_000))
    saved = {"url": "http://site0.example/1.jpg", "path": "full/1.jpg", "width": 1600, "height": 1200}
    connection.execute(pictures.insert().values(story=count - 1, position=0, caption="", line=0, **saved))
    attached = {"url": "http://site0.example/1.pdf", "name": "1.pdf", "path": "attachments/1.pdf"}
    attached |= {"size": 1_000_000, "text": "", "error": None}
    connection.execute(story_texts.update().filter_by(story=count - 1).values(attachments=[attached]))


def _archive(storage: Storage, connection: Connection, count: int) -> None:
    """The last but one story's site has its pages, each with a portal's thousand links."""
    writer, site = ArchiveWriter(storage, 1), SITES[(count - 1) % len(SITES)]
    links = "".join(f'<li><a href="/news/{n}.html">另一篇新闻的标题，第{n}条</a></li>' for n in range(1000))
    for row in connection.execute(
        select(stories, story_texts).join(story_texts).where(stories.c.site == site)
    ).all():
        body = "".join(f"<p>{line}</p>" for line in row.text.splitlines())
        page = f"<h1>{row.title}</h1><p>{row.published}</p><div id=text>{body}</div><ul>{links}</ul>"
        path, offset = writer.write(Capture(row.url, page.encode(), row.fetched_at))
        fetch = {"url": row.url, "fetched_at": row.fetched_at, "outcome": str(Fate.SAVED), "reason": ""}
        place = {"key": url_key(row.url), "is_story": True, "archive_path": path, "archive_offset": offset}
        connection.execute(pages.insert(), fetch | place)
        connection.execute(stories.update().filter_by(id=row.id).values(page_urls=[row.url]))
    writer.close()


def _boards(connection: Connection, count: int) -> None:
    """A snapshot an hour, whose links tell their rank."""
    chance, taken = random.Random(1), 0
    for hour in range(DAYS * 24):
        day, newest = date.today() - timedelta(DAYS - 1 - hour // 24), count * (hour + 1) // (DAYS * 24)
        for site in SITES[:BOARDS]:
            when = {"day": str(day), "period": f"{hour % 24:02}:00", "fetched_at": time.time()}
            connection.execute(board_snapshots.insert(), {"portal": site, "board": "hot"} | when)
            taken += 1
            ranked = enumerate((max(1, newest - 20 * n) for n in chance.sample(range(80), RANKS)), 1)
            rows = [
                {"snapshot": taken, "rank": rank, "title": f"Story {n}", "fields": {}, "numbers": {}}
                | {"url": f"http://{SITES[n % len(SITES)]}/{n}.html?place={rank}"}
                for rank, n in ranked
            ]
            insert_rows(connection, board_rows, rows)


def _runs(connection: Connection, count: int) -> None:
    now = time.time()
    fates = ((Fate.SAVED, ""), (Fate.REJECTED, Reason.TOO_OLD), (Fate.SKIPPED, Reason.TIMED_OUT))
    for number in range(1, RUNS + 1):
        run = {"command": "watch", "arguments": {}, "machine": "desk", "outcome": "stopped"}
        connection.execute(
            runs.insert(), run | dict.fromkeys(("started_at", "lease_until", "finished_at"), now)
        )
        rows = [
            {"run_id": number, "site": site, "outcome": str(outcome), "reason": str(reason), "count": 2}
            for site in SITES
            for outcome, reason in fates
        ]
        insert_rows(connection, run_counts, rows)
    for number, site in enumerate(SITES):
        state = (
            {"state": "ok", "reason": ""} if number % 20 else {"state": "unreachable", "reason": fates[2][1]}
        )
        times = dict.fromkeys(("since", "last_story_at", "checked_at"), now)
        connection.execute(
            site_health.insert(), {"site": site, "is_board": False, "evidence": {}} | state | times
        )


def _frontier(connection: Connection, count: int) -> None:
    """Each site's lists, a week's stories that are looked at again, and a back catalogue that waits."""
    now, lists = time.time(), LISTS_A_SITE * len(SITES)
    crawl = {"digest": "", "seeds": [], "round": 1, "open": True, "used_at": now, "round_started_at": now}
    connection.execute(crawls.insert(), crawl)
    alike = dict.fromkeys(("crawl", "depth", "hop", "priority", "shape", "found_round", "source"), 1)
    rows = []
    for key in range(lists + 2 * count):
        site, is_list, is_done = SITES[key % len(SITES)], key < lists, key < lists + count
        row = {"key": key, "url": f"http://{site}/{key}.html", "host": site, "kind": "page"}
        row |= {"state": "done" if is_done else "queued", "outcome": str(Fate.SAVED) if is_done else None}
        row |= {
            "due_at": now + 600 if key < lists + count // 4 else None,
            "trail": {"promising": not is_list},
        }
        rows.append(alike | row | {"history": {"headlines": 20, "ending": ""} if is_list else None})
    insert_rows(connection, frontier, rows)
