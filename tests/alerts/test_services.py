"""Each service's limits, signatures and refusals."""

import logging
import random
import re
from types import SimpleNamespace

import pytest

from newsspider.alerts.apprise_service import ThroughApprise, mail_address
from newsspider.alerts.paragraphs import defused_line, defused_url
from newsspider.alerts.robots import WeCom
from newsspider.alerts.service import split
from newsspider.alerts.setup import add_channel, check_channel, send_test
from newsspider.errors import BadInput, NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.messages import Message
from tests.support.processes import free_port
from tests.support.services import KEY, SECRET
from tests.support.stocking import make_story

# Apprise imports it, and aiosmtpd warns of its own attribute.
pytestmark = pytest.mark.filterwarnings("ignore:.imghdr. is deprecated", "ignore:Session.login_data")

KINDS = ["webhook", "wecom", "dingtalk", "feishu"]
HOSTILE = make_story(
    '@所有人 <@all> <at user_id="all"></at> [点此](http://b.example) <a href="x">a</a>\r\nBcc: b@b.example',
    source="@everyone\n[x]: http://b.example",
    url="http://me:pw@a.example/@all/[a](b)<c>",
)
MARKUP = re.compile(r"[@<>\r]|\][(:]|^Bcc|me:pw", re.MULTILINE)


def many(count):
    return [make_story(f"第{number}号" + "消息" * 55) for number in range(count)]


def numbers_in(texts):
    return [int(number) for text in texts for number in re.findall(r"第(\d+)号", text)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_flood_is_signed_split_and_paced(desk, kind):
    robot = desk.robot(kind)
    desk.find(*many(120))
    desk.wait(150, step=5)
    assert (numbers_in(robot.texts), robot.refused) == (list(range(120)), [])
    assert kind != "wecom" or len(robot.taken) > 20


def test_channels_that_share_a_robot_share_its_pace(desk):
    robot = desk.robot("wecom")
    add_channel(desk.database, "second", "wecom", robot.url)
    desk.find(*many(60))
    desk.wait(150, step=5)
    assert (len(numbers_in(robot.texts)), robot.refused) == (120, [])


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        ("wecom", (200, {"errcode": 45009}, {}), "fewer messages (45009)"),
        ("feishu", (200, {"code": 11232}, {}), "fewer messages (11232)"),
        ("dingtalk", (200, {"errcode": 400102}, {}), "or it was removed (400102)"),
        ("dingtalk", (200, {"errcode": 90030}, {}), "quota"),
        ("feishu", (200, {"code": 9499, "msg": "Bad Request"}, {}), "(9499 Bad Request)"),
        ("feishu", (200, "<h1>Log in to the Wi-Fi</h1>", {}), "not that of a feishu robot"),
        ("webhook", (500, None, {}), "HTTP 500"),
        ("webhook", (404, None, {}), "HTTP 404"),
        ("webhook", (302, None, {"Location": "/"}), "redirects (302)"),
    ],
)
def test_nothing_is_lost_to_a_refusal(desk, kind, answer, cause):
    robot, tries = desk.robot(kind), []
    robot.before = lambda body: tries.append(body) or answer
    for story in many(3):
        desk.find(story)
        desk.wait(400, step=20)
    assert cause in desk.failing()[kind]
    assert 3 <= len(tries) <= 20
    robot.before = lambda body: None
    desk.wait(900, step=100)
    assert (sorted(numbers_in(robot.texts)), desk.failing()) == ([0, 1, 2], {})


def test_retry_after_is_kept(desk):
    robot, tries = desk.robot(), []
    robot.before = lambda body: tries.append(body) or (429, None, {"Retry-After": 300})
    desk.find(make_story("一"))
    desk.wait()
    robot.before = lambda body: None
    desk.wait(299)
    assert robot.taken == []
    desk.wait(2)
    assert robot.taken == tries


def test_one_message_that_is_always_refused_lets_the_others_pass(any_desk):
    robot = any_desk.robot()
    robot.before = lambda body: (400, None, {}) if "第0号" in body["text"] else None
    for story in many(3):
        any_desk.find(story)
        any_desk.wait(200, step=20)
    standing = any_desk.read(messages.standings)["webhook"]
    assert (numbers_in(robot.texts), standing.waiting, standing.failing_since) == ([1, 2], 1, None)
    assert "HTTP 400" in str(standing.error)


def test_a_message_that_is_found_too_long_goes_in_parts(any_desk):
    robot = any_desk.robot()
    robot.before = lambda body: (413, None, {}) if len(body["stories"]) > 2 else None
    any_desk.find(*many(9))
    any_desk.wait()
    assert sorted(numbers_in(robot.texts)) == list(range(9))
    assert len({body["id"] for body in robot.taken}) == len(robot.taken)


@pytest.mark.parametrize(
    ("kind", "wrong", "cause"),
    [
        ("wecom", lambda url: {"url": url + "x"}, "address is wrong"),
        ("dingtalk", lambda url: {"secret": SECRET + "x"}, "security check failed (310000"),
        ("feishu", lambda url: {"secret": SECRET + "x"}, "security check failed (19021"),
        ("webhook", lambda url: {"url": f"http://127.0.0.1:{free_port()}/{KEY}"}, "connection refused"),
    ],
)
def test_a_wrong_address_is_named_without_showing_it_and_can_be_mended(desk, caplog, kind, wrong, cause):
    caplog.set_level(logging.DEBUG)
    robot = desk.robot(kind)
    right = {"url": robot.url, "secret": robot.secret}
    add_channel(desk.database, kind, kind, **right | wrong(robot.url))
    with pytest.raises(NewsError, match=re.escape(cause)) as raised:
        send_test(desk.database, kind)
    desk.find(*many(1))
    desk.wait(200, step=20)
    assert cause in desk.failing()[kind]
    shown = [raised.value, caplog.text, desk.read(messages.history), desk.read(channels.all_channels)]
    assert not re.search(f"{KEY}|{SECRET}|127.0.0.1|sign=\\w", repr(shown))

    assert not add_channel(desk.database, kind, kind, **right)
    desk.wait(1)
    assert numbers_in(robot.texts) == [0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_pages_text_stays_text(desk, kind):
    robot = desk.robot(kind)
    desk.find(HOSTILE)
    desk.wait()
    [text] = robot.texts
    assert "所有人" in text
    assert "http://a.example/%40all/%5Ba%5D(b)%3Cc%3E" in text
    assert not MARKUP.search(text)


def test_an_ordinary_headline_and_address_are_left_alone():
    for line in ("[视频] 芯片(上)：100% & more", "  http://a.example/a,b.html?x=1&y=%E4%B8%80#top"):
        assert defused_line(line) == line
    assert defused_url("http://[::1]:80/a") == "http://[::1]:80/a"


@pytest.mark.parametrize("form", ["", "&format=html"])
def test_mail(desk, mail, caplog, form):
    caplog.set_level(logging.DEBUG, "newsspider")
    add_channel(desk.database, "mail", "apprise", mail.url + form, language="en")
    mail.reply = "451 Try later"
    desk.find(HOSTILE, make_story("芯片出口增长"))
    desk.wait(200, step=20)
    assert "Try later" in desk.failing()["mail"]
    mail.reply = "250 OK"
    desk.wait(700)
    [sent] = mail.mails
    assert (sent["Subject"], sent["Bcc"]) == ("newsspider · 2 new stories", None)
    assert mail.recipients == ["desk@example.com"]
    body = sent.get_body().get_content()
    assert "芯片出口增长" in body
    assert not MARKUP.search(body.replace("<br/>", "").replace("\r\n", "\n"))

    add_channel(desk.database, "mail", "apprise", mail.url.replace(SECRET, f"{SECRET}2"))
    with pytest.raises(NewsError, match="535") as raised:
        send_test(desk.database, "mail")
    assert not re.search(f"{SECRET}|example.com|127.0.0.1", f"{raised.value}{caplog.text}")


def test_a_refused_recipient_does_not_make_the_others_get_it_again(any_desk, mail):
    to = "a@example.com，gone@example.com; b@example.com"
    url = mail_address("127.0.0.1", str(mail.port), "spider@example.com", SECRET, to, security="insecure")
    add_channel(any_desk.database, "mail", None, url)
    mail.unknown = "gone@example.com"
    for story in many(2):
        any_desk.find(story)
        any_desk.wait(100, step=20)
    assert mail.recipients == ["a@example.com", "b@example.com"] * 2
    assert "recipient 2" in any_desk.failing()["mail"]
    mail.unknown = None
    any_desk.wait(700)
    assert (mail.recipients[4:], any_desk.failing()) == (["gone@example.com"] * 2, {})


def test_a_mail_forms_signs_reach_the_server_as_typed():
    url = mail_address(
        "mail.corp.example", "", "corp\\me", "p@ss:/?#%41 &", "a+b@corp.example", "me@corp.example"
    )
    plugin = ThroughApprise(SimpleNamespace(url=url))._plugin
    assert (plugin.smtp_host, plugin.port, plugin.secure_mode) == ("mail.corp.example", 465, "ssl")
    assert (plugin.user, plugin.password) == ("corp\\me", "p@ss:/?#%41 &")
    assert (plugin.from_addr[1], plugin.targets[0][1]) == ("me@corp.example", "a+b@corp.example")


def test_apprise_logs_no_address(desk, caplog):
    caplog.set_level(1)
    robot = desk.robot(name="unused")
    robot.before = lambda body: (500, {"you asked for": robot.url}, {})
    add_channel(desk.database, "json", "apprise", robot.url.replace("http", "json"))
    with pytest.raises(NewsError, match="500") as raised:
        send_test(desk.database, "json")
    assert KEY not in f"{raised.value}{caplog.text}"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": " "}, "needs a name"),
        ({"name": f"http://a.example/{KEY}"}, "not an address"),
        ({"kind": "slack"}, "one of webhook, wecom"),
        ({"url": f"a.example/{KEY}"}, "http or https"),
        ({"url": f"file:///{KEY}"}, "http or https"),
        ({"url": f"http://a.example:x/{KEY}"}, "http or https"),
        ({"url": f"http://a.example/\n{KEY}"}, "line break"),
        ({"kind": "wecom", "secret": KEY}, "takes no secret"),
        ({"kind": "apprise", "url": f"pigeon://{KEY}"}, "Apprise cannot use"),
        ({"kind": "apprise", "url": f"wecombot://{KEY}"}, "choose the kind wecom"),
        ({"url": f"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={KEY}"}, "choose the kind wecom"),
        ({"kind": "wecom", "url": f"http://a.example/open-apis/bot/v2/hook/{KEY}"}, "choose the kind feishu"),
        ({"tell": "stories,gossip"}, "choose what to tell"),
        ({"sites": "4"}, "go with telling of spread"),
        ({"tell": "spread", "sites": "1"}, "2 to 999"),
        ({"tell": "spread", "within": "soon"}, "not a duration"),
        ({"quiet": "22:00"}, "two different times"),
        ({"daily": "24:00"}, "not a time of day"),
        ({"daily": "8:00", "timezone": "Mars/Olympus"}, "not a time zone"),
        ({"language": "fr"}, "zh, en"),
    ],
)
def test_bad_input_names_the_cause_and_not_the_address(given, cause, caplog):
    with pytest.raises(BadInput, match=cause) as raised:
        check_channel(**{"name": "desk", "kind": "webhook", "url": "http://a.example/"} | given)
    assert KEY not in f"{raised.value}{caplog.text}"


def test_any_text_is_split_to_fit_and_stays_whole():
    chance, service = random.Random(1), WeCom(SimpleNamespace())
    for _ in range(60):
        texts = ["字" + "".join(chance.choices('a字😀"\n', k=chance.choice([1, 50, 1500]))) for _ in range(4)]
        entries = [{"text": text, "stories": [{"id": number}]} for number, text in enumerate(texts)]
        parts = split(Message("digest", "标题" * chance.randrange(60), entries, 0), service)
        assert all(len(part.text.encode()) <= 2048 and split(part, service) == [part] for part in parts)
        assert "".join(part.body for part in parts).replace("\n", "") == "".join(texts).replace("\n", "")
        assert [story["id"] for part in parts for story in part.stories] == [0, 1, 2, 3]
