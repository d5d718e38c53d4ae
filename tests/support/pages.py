"""Made-up news pages with known answers. The same number always gives the same story."""

import random
from io import BytesIO

from PIL import Image

from tests.support.site import Reply

PLACES = [
    "青川县",
    "临江市",
    "白沙镇",
    "云岭区",
    "北湾港",
    "松溪乡",
    "长桥街道",
    "东湖新区",
    "石门村",
    "南坪县",
]
ACTORS = [
    "交通部门",
    "农业合作社",
    "图书馆",
    "供电公司",
    "人民医院",
    "气象台",
    "职业学校",
    "水务集团",
    "博物馆",
]
DEEDS = [
    "完成改造",
    "启动试点",
    "发布方案",
    "新增设备",
    "扩大服务",
    "通过验收",
    "恢复开放",
    "调整安排",
    "签订协议",
]
THINGS = [
    "道路",
    "果园",
    "阅览室",
    "变电站",
    "病房",
    "观测站",
    "实训楼",
    "水库",
    "展厅",
    "码头",
    "菜市场",
    "操场",
]
MENU = '<div class="nav"><a href="/">首页</a></div>'


def headline(number):
    pick = random.Random(f"headline {number}").choice
    return f"{pick(PLACES)}{pick(ACTORS)}第{number}号{pick(THINGS)}{pick(DEEDS)}"


def paragraphs(number, count=3):
    chance = random.Random(f"text {number}")
    pick, figure = chance.choice, lambda: chance.randrange(10, 9000)

    def sentence():
        speaker = pick(PLACES) + pick(ACTORS)
        return f"{speaker}表示，{figure()}处{pick(THINGS)}已{pick(DEEDS)}，惠及{figure()}户居民。"

    return [f"记者获悉，{sentence()}{sentence()}{sentence()}" for _ in range(count)]


def story(
    number, *, title=None, text=None, day="2026-03-05", pictures=(), after="", head="", suffix="示例网"
):
    title = title or headline(number)
    body = "".join(f"<p>{line}</p>" for line in text or paragraphs(number))
    body += "".join(f'<p><img src="{url}"></p>' for url in pictures)
    stamp = f"{day} 09:30 " if day else ""
    return (
        f"<!doctype html><html><head><title>{title}_{suffix}</title>{head}</head><body>{MENU}"
        f'<div class="article"><h1>{title}</h1><div class="info">{stamp}来源：示例日报</div>'
        f'<div class="content">{body}</div></div>{after}</body></html>'
    )


def links(*urls):
    """Each is a URL, or a URL and its text."""
    pairs = [(url, "链接") if isinstance(url, str) else url for url in urls]
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in pairs) + "</ul>"


def listing(*urls, title="经济新闻", after="", head=""):
    return f"<html><head><title>{title}</title>{head}</head><body>{MENU}{links(*urls)}{after}</body></html>"


def add_stories(site, numbers, **options):
    """Gives their links."""
    for number in numbers:
        site[path_of(number)] = story(number, **options)
    return [(path_of(number), headline(number)) for number in numbers]


def titles(numbers):
    return sorted(map(headline, numbers))


def path_of(number):
    return f"/news/{100000 + number}.html"


def picture(seed=0, kind="PNG", size=(320, 200)):
    content = BytesIO()
    Image.new("RGB", size, tuple(random.Random(seed).randbytes(3))).save(content, kind)
    return Reply(content.getvalue(), kind=f"image/{kind.lower()}")
