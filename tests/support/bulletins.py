"""Invented daily bulletins, whose editions repeat most of their sentences."""

from tests.support.pages import listing, path_of, story

HOME = "http://water.example"
COUNT = 12


def title(number):
    return f"3月{number + 1}日青川水库水情通报"


def lines(number):
    return [
        f"3月{number + 1}日8时，青川水库水位{140 + number}米，入库流量每秒{31 * number + 7}立方米，"
        "比前一天略有变化。",
        "各泄洪闸门运行正常，大坝变形和渗流监测数据均在允许范围之内。",
        f"当天向下游供水{17 * number + 3}万立方米，发电{23 * number + 5}万千瓦时。值班人员已完成例行巡查。",
        "请沿岸居民留意水位变化，不要进入河道捕鱼、游泳或者放牧。",
    ]


def publish(proxy):
    """Gives a crawl's arguments. Through a proxy, the addresses are those that a saved library knows."""
    pages = {path_of(n): story(n, title=title(n), text=lines(n)) for n in range(COUNT)}
    pages["/"] = listing(*((path_of(n), title(n)) for n in range(COUNT)))
    proxy.pages = {HOME + path: page for path, page in pages.items()}
    return {"seeds": f"{HOME}/", "env": {"http_proxy": proxy.url}}
