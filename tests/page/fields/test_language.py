import pytest

from newsspider import extract

CHINESE = "记者从县交通局获悉，新的大桥已经通车，iPhone 用户可以用 App 查询路况。"
ENGLISH = "The council said that the bridge was open and that the work has been paid for."


def language_of(text, attribute=""):
    return extract(f"<html {attribute}><body><p>{text}</p><p>{text}</p>", "http://news.example/1").language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (CHINESE, "zh"),
        ("記者從縣交通局獲悉，新的大橋已經通車。", "zh"),
        ("県の交通局によると、新しい橋はすでに開通したということです。", "ja"),
        ("새 다리가 예정보다 두 달 일찍 개통되었다고 밝혔다.", "ko"),
        ("Новый мост открыли на два месяца раньше срока.", "ru"),
        (ENGLISH, "en"),
        ("Die neue Brücke ist offen, und der Verkehr fließt nicht mehr durch das Dorf.", "de"),
        ("Le nouveau pont est ouvert et les camions ne passent plus dans le village.", "fr"),
        ("12345 67890", None),
    ],
)
def test_the_text_gives_the_language_without_a_lang_attribute(text, language):
    assert language_of(text) == language


def test_the_text_overrules_a_templates_lang_attribute():
    assert language_of(CHINESE, 'lang="en"') == "zh"
    assert language_of(ENGLISH, 'lang="zh-CN"') == "en"


def test_the_attribute_settles_what_the_text_leaves_open():
    assert language_of("Новий міст відкрили на два місяці раніше.", 'lang="uk-UA"') == "uk"
    assert language_of("Uusi silta avattiin kaksi kuukautta etuajassa.", 'lang="fi"') == "fi"
