"""Made-up sites that scripts build, one for each way of doing so. `publish` adds stories to the top."""

import json
from urllib.parse import parse_qsl, urlsplit

from tests.support.pages import headline, paragraphs, path_of, story
from tests.support.site import Reply

ROWS = 10
HELPERS = """
const $ = (selector) => document.querySelector(selector);
const get = (...parts) => fetch(...parts).then((answer) => answer.json());
const row = (item) => `<li><a href="/news/${item.id}.html">${item.title}</a> <span>${item.day}</span></li>`;
const show = (items, write = row) => $("#list").insertAdjacentHTML("beforeend", items.map(write).join(""));
"""


def as_json(value):
    return Reply(json.dumps(value, ensure_ascii=False), kind="application/json")


def script(code):
    return Reply(code, kind="text/javascript")


def shell(code, body='<div id="app"></div>'):
    return f"<!doctype html><title>示例网</title><body>{body}<script>{code}</script>"


def story_shell(number, code=""):
    """A story whose page writes itself, and then runs `code`."""
    markup = json.dumps(story(number).partition("<body>")[2].removesuffix("</body></html>"))
    return shell(f"document.body.innerHTML = {markup.replace('<', chr(92) + 'x3c')};\n{code}")


class Scripted:
    """Its stories' pages are plain. A subclass gives the home page, its script and the list's answers."""

    body = code = ""
    api = "/api/list"
    page_of = staticmethod(path_of)

    def __init__(self, site, numbers):
        self.site, self.url, self.numbers, self.days = site, site.url, [], {}
        site.otherwise = self._answer
        site["/app.js"] = lambda asked: script(HELPERS + self.code.replace("API", self.api))
        site["/"] = lambda asked: Reply(self.home(), headers={"ETag": f'"{hash(self.home())}"'})
        self.publish(numbers)

    def publish(self, numbers, day="2026-03-05"):
        self.numbers[:0] = reversed(numbers)
        for number in numbers:
            self.days[number] = day
            self.site[path_of(number)] = story(number, day=day)

    def home(self):
        body = self.body.format(rows=self.markup(self.items(0)), last=self.items(0)[-1]["id"])
        return f'<!doctype html><title>示例网</title><body>{body}<script src="/app.js"></script>'

    def items(self, start):
        numbers = self.numbers[start : start + ROWS]
        return [
            {"id": 100000 + number, "title": headline(number), "day": self.days[number]} for number in numbers
        ]

    def after(self, last_id):
        return self.items(self.numbers.index(int(last_id) - 100000) + 1 if last_id else 0)

    def markup(self, items):
        return "".join(f'<li><a href="/news/{item["id"]}.html">{item["title"]}</a></li>' for item in items)

    @property
    def list_requests(self):
        return [asked for asked in self.site.log if asked.path.startswith(self.api)]

    def _answer(self, asked):
        parts = urlsplit(asked.path)
        if parts.path != self.api:
            return Reply("<h1>404</h1>", 404)
        sent = asked.body.decode()
        return self.answer(json.loads(sent) if sent.startswith("{") else dict(parse_qsl(sent or parts.query)))

    def answer(self, query):
        return as_json({"data": {"list": self.items((int(query.get("page", 1)) - 1) * ROWS)}})


class Shell(Scripted):
    """Every page is the same empty one. Lists and stories come as JSON, and the menu from the script."""

    body = '<div id="app"></div>'
    code = """
    const [, id] = location.pathname.match(/news.(\\d+)/) ?? [];
    if (id) get(`/api/story/${id}`).then(({ title, day, lines }) => {
      document.title = `${title}_示例网`;
      $("#app").innerHTML = `<h1>${title}</h1><div>${day} 09:30 来源：示例日报</div>
        <div class="content"><p>${lines.join("<p>")}</div>`;
    });
    else {
      $("#app").innerHTML = '<nav><a href="/">首页</a></nav><ul id="list"></ul><button>加载更多</button>';
      let page = 0;
      const more = () => get(`API?page=${++page}&size=10&_=${Date.now()}`)
        .then(({ data }) => show(data.list));
      $("button").onclick = more;
      more();
    }"""

    def publish(self, numbers, day="2026-03-05"):
        super().publish(numbers, day)
        for number in numbers:
            self.site[path_of(number)] = self.site["/"]
            fields = {"title": headline(number), "day": day, "lines": paragraphs(number)}
            self.site[f"/api/story/{100000 + number}"] = as_json(fields)


class Routes(Shell):
    """The same in a router's hash mode, with cards for links."""

    code = (
        Shell.code.replace("location.pathname", "location.hash").replace(
            "show(data.list)", "show(data.list, card)"
        )
        + """
    const go = (id) => (location.hash = `/news/${id}`);
    const card = (item) => `<li onclick="go(${item.id})">${item.title}</li>`;"""
    )

    def page_of(self, number):
        return f"/#/news/{100000 + number}"


class ShellList(Scripted):
    body, code = Shell.body, Shell.code


class Scrolling(Scripted):
    """Ten rows, then more by cursor as a mark above a tall footer comes into view."""

    body = (
        '<ul id="list">{rows}</ul><p id="end" data-next="c{last}">&nbsp;</p><div style="height:1100px"></div>'
    )
    code = """
    let cursor = $("#end").dataset.next;
    new IntersectionObserver(([mark]) => {
      const now = mark.isIntersecting && cursor;
      if (now) cursor = null;
      if (now) get(`API?from=${now}`).then(({ items, next }) => (show(items), (cursor = next)));
    }).observe($("#end"));
    document.head.insertAdjacentHTML("beforeend", "<style>li { height: 120px }</style>");"""

    def answer(self, query):
        items = self.after(query["from"][1:])
        return as_json({"items": items, "next": f"c{items[-1]['id']}" if items else None})


class Button(Scripted):
    """Ten rows, and a button that sends a POST."""

    body = '<ul id="list">{rows}</ul><div class="btn">加载更多</div>'
    code = """
    let page = 1;
    $(".btn").addEventListener("click", () => {
      const request = new XMLHttpRequest();
      request.open("POST", "API");
      request.setRequestHeader("Content-Type", "application/x-www-form-urlencoded");
      request.onload = () => show(JSON.parse(request.responseText).data.list);
      request.send(`channel=7&page=${++page}`);
    });"""


class Cards(Scripted):
    """No links. A click on a card goes to the story, and a pager replaces the cards."""

    body = '<div id="list"></div><div class="pagination"><button class="btn-next"></button></div>'
    code = """
    let after = null;
    const card = (item) => `<div class="card" data-key="${item.id}"><h3>${item.title}</h3></div>`;
    const turn = () => get("API", { method: "POST", body: JSON.stringify({ after }) }).then((items) => {
      if (!items.length) return;
      $("#list").innerHTML = "", after = items.at(-1).id, show(items, card);
    });
    $("#list").onclick = ({ target }) => (location = `/news/${target.closest(".card").dataset.key}.html`);
    $("button").onclick = turn;
    turn();"""

    def answer(self, query):
        return as_json(self.after(query["after"]))


class Router(Scripted):
    """Cards under a router, which draws the list anew on the way back from a story."""

    body = Shell.body
    code = """
    const card = (item) => `<div onclick="go(${item.id})"><b>${item.title}</b></div>`;
    const go = (id) => (history.pushState(0, "", `/news/${id}.html`), ($("#app").innerHTML = ""));
    (onpopstate = () => {
      let page = 0;
      $("#app").innerHTML = '<div id="list"></div><button>Load more</button>';
      ($("button").onclick = () => get(`API?page=${++page}`).then(({ data }) => show(data.list, card)))();
    })();"""


class Fragments(Scripted):
    """Cards that open a window, sent as markup: there is no JSON to learn from."""

    body = '<div id="list"></div><a href="javascript:;">查看更多 &gt;</a>'
    code = """
    let page = 0;
    const more = () => fetch(`API?page=${++page}`)
      .then((got) => got.text()).then((t) => show([t], String));
    $("#list").onclick = ({ target }) => window.open(`/news/${target.dataset.key}.html`);
    $("a").onclick = more;
    setTimeout(more, 700);"""

    def answer(self, query):
        items = self.items((int(query["page"]) - 1) * ROWS)
        return "".join(f'<div class="card" data-key="{item["id"]}">{item["title"]}</div>' for item in items)
