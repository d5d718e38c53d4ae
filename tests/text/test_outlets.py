import pytest

from newsspider.text.outlets import outlet_of


@pytest.mark.parametrize(
    ("outlet", "spellings"),
    [
        ("青川日报", ["青川日報", "《青川日报》", "青川日报(青川)", "青川日报（微博） ", "青川 日报"]),
        ("青川日报", ["青川日报网", "青川日报客户端", "青川日报APP", "青川日报官方微信公众号", "@青川日报"]),
        ("青川日报", ["青川网－青川日报", "青川网-《青川日报》", "青川日报-政情"]),
        ("云岭财经", ["云岭财经综合", "云岭财经-自媒体综合", "云岭财经网"]),
        ("harbour post", ["Harbour Post", "HARBOUR  POST", "Ｈａｒｂｏｕｒ Post (UK)"]),
    ],
)
def test_spellings_of_one_outlet_share_a_name(outlet, spellings):
    assert {outlet_of(source) for source in [outlet, *spellings]} == {outlet}


@pytest.mark.parametrize(
    "name", ["青川网", "青川社", "青川晚报", "综合", "微信", "whatsapp", "wi-fi news", "()", ""]
)
def test_other_names_stay_whole(name):
    assert outlet_of(name) == name
