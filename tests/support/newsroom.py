"""Made-up Chinese stories on a few subjects, for the tests of topics and events."""

import random

from tests.support.stocking import make_story

SUBJECTS = {
    "cars": "车型 发动机 变速箱 轿车 油耗 底盘 座椅 续航 经销商 试驾 内饰 扭矩",
    "schools": "学生 教师 课堂 高考 校园 课程 家长 招生 作业 班级 教材 校长",
    "farms": "水稻 农民 丰收 灌溉 化肥 麦田 种子 粮食 果园 秋收 农机 亩产",
    "sports": "球队 比赛 教练 进球 联赛 球迷 主场 冠军 后卫 裁判 决赛 球员",
}
_COMMON = "记者 了解 目前 表示 今年 已经 相关 工作 进行 方面 情况 认为 增加 继续 介绍 发现"

RECALL = [
    (
        "青澜汽车召回三万辆云帆轿车",
        "青澜汽车今天宣布召回三万辆云帆轿车，原因是制动软管可能开裂。车主可到门店免费更换。",
    ),
    (
        "制动软管有隐患，青澜召回云帆",
        "市场监管部门3日发布公告，青澜汽车的云帆因制动软管存在开裂隐患而被召回。",
    ),
    ("云帆车主注意：青澜启动召回", "昨天起，青澜汽车陆续通知云帆车主回店检查制动软管，这次召回涉及三万辆。"),
    (
        "青澜汽车就云帆召回致歉",
        "青澜汽车负责人今日向云帆车主道歉，称制动软管的供应商已经更换，召回月底完成。",
    ),
    (
        "三万辆云帆被召回，青澜股价下跌",
        "受云帆召回影响，青澜汽车股价今天走低。分析师认为更换制动软管的成本有限。",
    ),
]
BRIDGE = [
    ("望鹭大桥今天通车", "横跨白苇江的望鹭大桥今天上午通车，两岸车程缩短到十分钟，渡口同时停用。"),
    ("白苇江上添新桥，望鹭大桥投入使用", "3日，望鹭大桥正式通车。白苇江两岸的居民从此不必再等渡船。"),
]


def reports(texts, day="2026-12-03", first_hour=8, **fields):
    return [
        make_story(title, text, published=f"{day}T{hour:02}:00:00+08:00", site=f"s{hour}.example", **fields)
        for hour, (title, text) in enumerate(texts, first_hour)
    ]


def story_on(subject, number, word="", times=0, in_headline=False, **fields):
    """`word` is mentioned that many `times`, after the lead."""
    chance = random.Random(f"{subject} {number}")
    own = SUBJECTS[subject].split()
    words = chance.choices(own, k=50) + chance.choices(_COMMON.split(), k=50)
    chance.shuffle(words)
    title = "的".join(chance.sample(own, 2)) + word * in_headline + f"（{number}）"
    return make_story(title, "，".join(words + [word] * times) + "。", id=f"{subject}{number}", **fields)


def mixed_library(**fields):
    """Cars 0 to 7 dwell on 汽车 and cars 8 to 11 lack it. Schools 0 to 3 mention it in passing."""
    stories = [story_on("cars", n, "汽车", 4 * (n < 8), n < 4, **fields) for n in range(12)]
    stories += [story_on("schools", n, "汽车", int(n < 4), **fields) for n in range(12)]
    return stories + [story_on(subject, n, **fields) for subject in ("farms", "sports") for n in range(12)]
