"""The signs that a page is, or is not, a news story. Each is measured from 0 to 1."""

import math
from collections import Counter
from collections.abc import Callable
from datetime import datetime

from newsspider.page.dates import is_date
from newsspider.page.fields.source import ACCOUNT, BARE_NAME
from newsspider.page.fields.titles import is_site_name
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo, letters, width
from newsspider.page.metadata import types_of
from newsspider.page.state.credits import OUTLET
from newsspider.page.verdict import telltales
from newsspider.page.verdict.shape import (
    LABEL_SIZE,
    MAX_LINES,
    Signs,
    headline_size,
    is_picture_post,
    is_prose,
    layout_signs,
)

SAMPLE = 1800
FRAME_LINES = 20
# No longer than this, a headline may be the name of an office.
STANDING_SIZE = 45
# Longer than this, it is the whole text of a post.
POST_SIZE = 180

_SHOP_TYPES = {"product", "productgroup", "offer", "service", "softwareapplication", "course", "jobposting"}
_FORUM_TYPES = {"discussionforumposting", "qapage", "question"}
_LIST_TYPES = {"collectionpage", "searchresultspage", "itemlist", "aboutpage", "contactpage", "faqpage"}
_CUT_OFF = ("...", "…", "详细", "详情", "全文", "more", "More")
_PRICE = lazy_regex(r"[$€£¥￥₹] ?\d")
_EDITOR = lazy_regex(r"(?:编辑|編輯|责编|責編|审核|供稿)\s?[:：]")
_TRAIL = lazy_regex(r"[>»›→]|位置")
_TITLE_PARTS = lazy_regex(r"\w ?[_|-] ?\w")
_HOME = lazy_regex(r"[^/]*//[^/?]*/?(?:(?:index|default|home)\.\w+)?")
# Counts and marks, which stand around a control's label.
_AROUND_LABEL = lazy_regex(r"[0-9:：#,.?!()（）\[\]»›>+][ 0-9:：,.)]*")


def structure_signs(findings: Findings) -> dict[str, float]:
    """The signs that are present in markup, credits, layout and address, with their strength."""
    return _present(findings, _markup, _container, _credits, _title, _text, _layout, _address)


def word_signs(findings: Findings) -> dict[str, float]:
    """Those in the page's vocabulary, which cost the most to measure."""
    return _present(findings, _controls, _wording)


def _present(findings: Findings, *groups: Callable[[Findings], Signs]) -> dict[str, float]:
    return {name: min(value, 1.0) for group in groups for name, value in group(findings) if value > 0}


def _markup(findings: Findings) -> Signs:
    metadata = findings.metadata
    types = {name for entity in metadata.entities for name in types_of(entity)}
    has_microdata = not metadata.article and "schema.org" in findings.document.html
    for node in findings.document.tree.css("[itemtype]")[:30] if has_microdata else ():
        types.add((node.attributes["itemtype"] or "").rpartition("/")[2].lower())
    og_type = metadata.metas.get("og:type", "").lower()
    is_news = any(name.endswith("newsarticle") for name in types)
    is_article = is_news or not types.isdisjoint(("article", "blogposting", "liveblogposting"))
    yield "news_markup", is_news or "articletitle" in metadata.metas or bool(metadata.paper)
    yield "article_markup", is_article
    yield "og_article", og_type in ("article", "news")
    yield "og_other", og_type not in ("", "article", "news")
    yield "shop_markup", not is_article and ("product" in og_type or not types.isdisjoint(_SHOP_TYPES))
    yield "list_markup", not is_article and not types.isdisjoint(_LIST_TYPES)
    is_forum = telltales.FORUM_SOFTWARE.search(metadata.metas.get("generator", "")[:100])
    yield "forum_markup", bool(is_forum) or not types.isdisjoint(_FORUM_TYPES)


def _container(findings: Findings) -> Signs:
    node, names = findings.body.node, ""
    for _ in range(4):
        if node is not None and node.tag not in ("body", "html"):
            attributes = node.attributes
            names += f"{attributes.get('class') or ''} {attributes.get('id') or ''} "[:80].lower()
            node = node.parent
    yield "story_container", bool(telltales.STORY_CONTAINER.search(names))
    yield "forum_container", bool(telltales.FORUM_CONTAINER.search(names))


def _credits(findings: Findings) -> Signs:
    published, pictures = findings.published, len(findings.body.pictures)
    yield "dated", published.value is not None or published.shown
    yield "timed", isinstance(published.value, datetime)
    yield "declared_date", published.declared
    yield "dateline", published.shown
    yield "source", _credits_an_outlet(findings)
    yield "authors", bool(findings.authors)
    # A Chinese site with a frame of menus around its text dates its stories, and names its pages after them.
    is_anonymous = findings.language == "zh" and not (_credits_an_outlet(findings) or findings.authors)
    is_framed = is_anonymous and len(findings.lines) - len(findings.body.paragraphs) > FRAME_LINES
    yield "undated_in_frame", is_framed and published.value is None and not published.shown
    yield "other_title", is_framed and _is_titled_otherwise(findings)
    yield (
        "editor",
        findings.language == "zh"
        and any(_EDITOR.search(line.text) for line in findings.around.head + findings.around.foot),
    )
    yield (
        "pictures",
        published.shown
        and pictures > 0
        and len(findings.body.paragraphs) <= 2 * pictures
        and headline_size(findings) > 16,
    )


def _is_titled_otherwise(findings: Findings) -> bool:
    """Some small sites give every page their own name for a title, which says nothing."""
    title = findings.metadata.window_title
    return bool(_TITLE_PARTS.search(title)) and echo(findings.headline.text, title) < 0.3


def _credits_an_outlet(findings: Findings) -> bool:
    """A bare name beside the date may as well be a forum member's."""
    return bool(findings.source.value) and findings.source.origin not in (BARE_NAME, ACCOUNT)


def _title(findings: Findings) -> Signs:
    headline, metadata = findings.headline, findings.metadata
    text = headline.text
    size = headline_size(findings)
    body = findings.body
    is_missing = headline.line is None and (
        body.start is not None or not (body.paragraphs or body.is_gallery)
    )
    is_link = headline.line is not None and findings.lines[headline.line].link_length > 0
    yield "no_headline", is_missing
    yield "sentence_headline", not is_missing and (size - 20) / 30
    yield "linked_headline", is_link and not metadata.article and text[:8] not in metadata.window_title
    yield "label_headline", (24 - size) / 12
    yield "channel_headline", is_site_name(text, {letters(name) for name in metadata.site_names()})
    # A calendar's or an archive's page is named after a day or a month.
    is_archive = is_date(metadata.window_title.partition(" - ")[0]) and not findings.published.shown
    yield "service_title", is_archive or (size < 60 and bool(telltales.SERVICE_TITLE.fullmatch(text)))
    yield "forum_title", bool(telltales.FORUM_TITLE.search(metadata.window_title.replace(text, "")))
    paragraphs = findings.body.paragraphs
    notices = [text] if size < 36 or (size < 70 and not findings.published.shown) else []
    if not findings.published.shown and sum(map(len, paragraphs)) < 300:
        notices += [metadata.window_title[:80], *paragraphs[:3]]
    is_refusal = size < 70 and any(map(telltales.REFUSED_VISIT.search, (text, metadata.window_title[:80])))
    yield "missing_page", any(map(telltales.MISSING_PAGE.search, notices))
    yield "refused_visit", is_refusal and not _credits_an_outlet(findings) and not findings.authors
    yield "standing_page", size < STANDING_SIZE and _standing(findings)


def _standing(findings: Findings) -> float:
    """A name for a headline, and then a menu that has it too, or a place under "About"."""
    text, line = findings.headline.text, findings.headline.line or 0
    if not text or telltales.EVENT.search(text):
        return 0
    above = findings.lines[max(line - 6, 0) : line]
    trails = [each.text for each in above if len(each.text) < 80 and _TRAIL.search(each.text)]
    is_reprint = _credits_an_outlet(findings) and bool(OUTLET.fullmatch(findings.source.value or ""))
    is_named = bool(telltales.STANDING_TITLE.fullmatch(text)) and not is_reprint
    places = [place.replace(text, "") for place in (findings.metadata.window_title[:80], *trails)]
    is_placed = any(map(telltales.STANDING_SECTION.search, places))
    is_in_menu = any(each.link_length and each.text == text for each in findings.lines[:line][-MAX_LINES:])
    return (is_named + is_placed) * (1 if is_in_menu else 0.6)


def _text(findings: Findings) -> Signs:
    paragraphs = findings.body.paragraphs[:MAX_LINES]
    prose = [text for text in paragraphs if is_prose(text)]
    size = sum(map(len, paragraphs))
    is_visual = _is_visual_story(findings)
    yield "visual_story", is_visual
    yield "no_text", not is_visual and 1 - sum(map(width, paragraphs[:30])) / 50
    yield "long_prose", math.log1p(sum(map(width, prose[:20])) / 150) / 2.5
    yield "mostly_prose", sum(map(len, prose)) / (size or 1)
    cut_off = sum(text.rstrip("])】>» ").endswith(_CUT_OFF) for text in paragraphs)
    yield "summaries", cut_off > 1 and 2 * cut_off / len(paragraphs)
    clauses = sum(
        bool(telltales.STATUTE_CLAUSE.match(text)) for text in paragraphs[:60] if text.startswith("第")
    )
    yield "statute", (clauses - 2) / 6


def _is_visual_story(findings: Findings) -> bool:
    body = findings.body
    if body.is_gallery or (body.videos and body.start is None):
        return findings.published.value is not None and LABEL_SIZE < headline_size(findings) < POST_SIZE
    return is_picture_post(findings)


def _layout(findings: Findings) -> Signs:
    if (findings.body.start is None and findings.body.paragraphs) or _is_visual_story(findings):
        # The text is embedded or next to nothing, so the lines are only the shell around the story.
        yield "text_follows", True
        yield "dated_story", findings.published.value is not None
    else:
        yield from layout_signs(findings)


def _controls(findings: Findings) -> Signs:
    short = [line.text for line in findings.lines[:MAX_LINES] if len(line.text) < 32]
    joined = "\n".join(short)
    labels = Counter(_AROUND_LABEL.sub("\n", joined).lower().replace(" \n", "\n").split("\n"))
    for name, controls in (
        ("forum_controls", telltales.FORUM_CONTROLS),
        ("shop_controls", telltales.SHOP_CONTROLS),
        ("sales_controls", telltales.SALES_CONTROLS),
        ("manual_controls", telltales.MANUAL_CONTROLS),
    ):
        # Any site may have one such label.
        yield name, (sum(min(labels[label], 2) for label in labels.keys() & controls) - 1) / 5
    yield "repeats", len([label for label, count in labels.items() if count > 3 and len(label) > 1]) / 8
    yield "prices", len(_PRICE.findall(joined)) / 4


def _wording(findings: Findings) -> Signs:
    sample = " ".join(findings.body.paragraphs[:25])[:SAMPLE]
    if findings.language == "zh":
        sample = sample[: SAMPLE // 3]
        size = len(sample) / 2 + 20
        patterns = (telltales.CHINESE_REPORTING, telltales.CHINESE_SELLING, telltales.CHINESE_CHATTING)
        reporting, selling, chatting = (len(pattern.findall(sample)) for pattern in patterns)
    else:
        words = Counter(sample.lower().replace(",", " ").replace(".", " ").split())
        size = words.total() + 20
        lists = (telltales.REPORTING, telltales.SELLING, telltales.CHATTING)
        reporting, selling, chatting = (sum(words[word] for word in words.keys() & known) for known in lists)
    yield "reporting", 35 * reporting / size
    # A source line shows that an editor stands behind a text in the first person.
    doubt = 0.4 if _credits_an_outlet(findings) and findings.published.shown else 1
    yield "selling", doubt * min(20 * selling / size, 1)
    yield "chatting", doubt * min(25 * chatting / size, 1)


def _address(findings: Findings) -> Signs:
    url = findings.document.url[:500].lower()
    yield "home_address", bool(_HOME.fullmatch(url))
    is_section = findings.language == "zh" and telltales.SECTION_ADDRESS.search(url.partition("?")[0])
    yield "section_address", bool(is_section) and not findings.metadata.article
    yield "story_address", bool(telltales.STORY_ADDRESS.search(url))
    yield "forum_address", bool(telltales.FORUM_ADDRESS.search(url))
    yield "catalogue_address", bool(telltales.CATALOGUE_ADDRESS.search(url))
