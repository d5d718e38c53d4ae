"""Filling a library without a crawl."""

import hashlib
import io
import time
from datetime import date, timedelta

from PIL import Image

from newsspider.library.schema import board_rows, board_snapshots, run_counts, runs
from newsspider.library.sites.schema import site_health
from newsspider.library.stories import story_writer
from newsspider.parsing.story import Story


def make_story(title, text="", **fields):
    site = fields.setdefault("site", "a.example")
    story_id = fields.pop("id", None) or hashlib.sha1(f"{site} {title} {text}".encode()).hexdigest()[:12]
    day_after = date.fromisoformat((fields.get("published") or "2026-12-19")[:10]) + timedelta(days=1)
    fetched_at = f"{max(day_after, date(2026, 12, 20))}T00:00:00+00:00"
    defaults = {"url": f"http://{site}/{story_id}.html", "fetched_at": fetched_at}
    return Story(id=story_id, title=title, text=text, **defaults | fields)


def stock(database, *stories):
    for answer in story_writer.store(database, [story_writer.Draft(story) for story in stories]):
        if isinstance(answer, Exception):
            raise answer
    return stories


def tags(*names):
    return [{"name": name, "terms": [name], "relevance": 0.5} for name in names]


def stock_board(database, day, period, rows, portal="a.example", board="hot"):
    """`rows` are (title, url, clicks), the first ranked highest."""
    snapshot = {"portal": portal, "board": board, "day": day, "period": period, "fetched_at": 1_797_000_000}
    with database.writing() as connection:
        number = connection.execute(board_snapshots.insert(), snapshot).inserted_primary_key[0]
        for rank, (title, url, clicks) in enumerate(rows, 1):
            counts = {"fields": {"clicks": f"{clicks:,}"}, "numbers": {"clicks": clicks}}
            row = {"snapshot": number, "rank": rank, "title": title, "url": url}
            connection.execute(board_rows.insert(), row | counts)


def library_options(storage, database_url):
    return ["--library", storage.folder, *(["-s", f"NEWS_DATABASE={database_url}"] if database_url else [])]


# Long enough to be recognised when it is reprinted.
REPORT = (
    "青澜港的三号泊位本周完成改造，可同时停靠两艘万吨级货轮，年通过能力提高了四成。\n"
    "港务部门介绍，改造工程历时十一个月，新装的岸桥全部用电驱动，夜间作业的噪声明显下降。\n"
    "码头后方的堆场也重新划分了区域，冷藏箱插座由两百个增加到五百个，方便水产和水果出口。\n"
    "附近几家食品企业表示，货物不必再绕道外地装船，每个集装箱的运费能省下约六百元。"
)


def stock_run(database, counts, outcome="finished", **fields):
    """`counts` are (site, outcome, reason, count). A run with no outcome is live."""
    now = time.time()
    run = {"command": "news", "arguments": {"depth": 3}, "machine": "desk", "lock": "", "outcome": outcome}
    run |= {"started_at": now - 90, "lease_until": now + 600, "finished_at": now if outcome else None}
    with database.writing() as connection:
        run_id = connection.execute(runs.insert(), run | fields).inserted_primary_key[0]
        for site, kind, reason, count in counts:
            row = {"run_id": run_id, "site": site, "outcome": kind, "reason": reason, "count": count}
            connection.execute(run_counts.insert(), row)
    return run_id


def stock_picture(storage, path="full/1.png", size=(640, 400), **fields):
    """The fields of a story that has this picture."""
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, "PNG")
    storage.images.write(path, file.getvalue())
    picture = {"url": f"http://a.example/{path}", "path": path, "width": size[0], "height": size[1]} | fields
    return {"image_urls": [picture["url"]], "images": [picture]}


def stock_health(database, site, state, reason="", example=None):
    now = time.time()
    row = {"site": site, "is_board": False, "state": state, "reason": reason, "example": example}
    with database.writing() as connection:
        connection.execute(site_health.insert(), row | {"since": now, "checked_at": now, "evidence": {}})
