"""A site of sections that publishes while it is watched."""

import itertools
import re
import threading
import time
from contextlib import contextmanager
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.pages import headline, links, listing, path_of, story
from tests.support.site import Reply

ROWS_A_PAGE = 20
BACK_CATALOGUE = 3
# No two sites have the same story, which would be a reprint.
_NUMBERS = itertools.count(10_000)
_LIST = re.compile(r"/section(\d+)/(?:index_(\d+)\.html)?")


class LiveSite:
    """Each section starts with a few stories. `published` has the monotonic time of each later URL."""

    def __init__(self, site, sections=20):
        self.site, self.published = site, {}
        self._sections = []
        # From a headline, the page that stands in the place of each story that is published meanwhile.
        self.in_place_of = None
        self._lock = threading.Lock()
        site.otherwise = self._list
        for _ in range(sections):
            self.add_section()
        self.old = [self._add(section) for section in range(sections) for _ in range(BACK_CATALOGUE)]

    def add_section(self):
        self._sections.append([])
        menu = ((f"/section{n}/", f"第{n}频道") for n in range(len(self._sections)))
        self.site["/"] = listing(*menu, title="首页")
        return len(self._sections) - 1

    def publish(self, section=0, **options):
        with self._lock:
            at = time.monotonic()
            self.published[url := self._add(section, **options)] = at
        return url

    @contextmanager
    def publishing(self, seconds):
        """A story in the first section at each interval."""
        stopping = threading.Event()

        def keep_on():
            while not stopping.wait(seconds):
                self.publish()

        (thread := threading.Thread(target=keep_on, daemon=True)).start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def looks(self):
        """When lists were asked for."""
        return [asked.at for asked in self.site.log if asked.path == "/" or _LIST.fullmatch(asked.path)]

    def _add(self, section, minutes_ahead=0, **options):
        number = next(_NUMBERS)
        now = datetime.now(ZoneInfo("Asia/Shanghai")) + timedelta(minutes=minutes_ahead)
        page = story(number, day=f"{now:%Y-%m-%d}", **options)
        page, instead = page.replace(" 09:30 ", f" {now:%H:%M} "), self.in_place_of
        self.site[path_of(number)] = (
            (lambda _: instead(headline(number)) if self.in_place_of else page) if instead else page
        )
        self._sections[section].insert(0, (path_of(number), options.get("title") or headline(number)))
        return self.site.url + path_of(number)

    def _list(self, asked):
        if not (found := _LIST.fullmatch(asked.path)):
            return Reply("<h1>404</h1>", 404)
        section, page = int(found[1]), int(found[2] or 1)
        rows = self._sections[section][(page - 1) * ROWS_A_PAGE :]
        more = links((f"/section{section}/index_{page + 1}.html", "下一页")) * (len(rows) > ROWS_A_PAGE)
        return listing(*rows[:ROWS_A_PAGE], title=f"第{section}频道", after=more)
