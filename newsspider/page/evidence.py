"""The signs that a page is, or is not, a news story. Each is measured from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from newsspider.page import telltales
from newsspider.page.dates import mentions
from newsspider.page.lines import Line
from newsspider.page.metadata import types_of
from newsspider.page.reading import Reading
from newsspider.page.source import BARE_NAME
from newsspider.page.titles import is_site_name, letters, width

# Sign to the reason that is shown for it.
FOR = {
    "news_markup": "it is marked up as a news article",
    "article_markup": "it is marked up as an article",
    "og_article": "its Open Graph type is article",
    "declared_date": "it declares when it was published",
    "dated": "it has a publication date",
    "timed": "its date has a time of day",
    "dateline": "a date stands by the headline",
    "source": "it credits a source",
    "authors": "it names an author",
    "editor": "it credits an editor",
    "sentence_headline": "its headline reads like a story's",
    "long_prose": "it has several paragraphs of prose",
    "mostly_prose": "its text is mostly prose",
    "text_follows": "the text follows the headline directly",
    "plain_story": "it is little but a headline and prose",
    "dated_story": "a headline, a dateline and the text follow each other",
    "pictures": "it shows pictures under a dateline",
    "story_container": "its text stands in an element named for an article",
    "reporting": "its wording is that of a report",
    "story_address": "its address looks like a story's",
}
AGAINST = {
    "shop_markup": "it is marked up as a product or a service",
    "forum_markup": "it is marked up as a discussion",
    "forum_container": "its text stands in an element named for a post",
    "list_markup": "it is marked up as a list",
    "og_other": "its Open Graph type is not article",
    "no_headline": "it shows no headline",
    "label_headline": "its headline is a mere label",
    "channel_headline": "its headline names a site or a channel",
    "service_title": "its title names a page such as about, contact or calendar",
    "missing_page": "it says that the page is missing or refused",
    "forum_title": "its title names a forum",
    "no_text": "it has next to no text",
    "links_in_text": "headline links run through its text",
    "links_below_headline": "a list of links follows the headline",
    "one_of_many": "its headline is one link among others like it",
    "summaries": "its paragraphs are cut-off summaries",
    "many_dates": "dates recur through its text, as in a list or a thread",
    "scattered": "most of its prose lies outside the main text",
    "mostly_links": "it is mostly links",
    "many_headings": "its text is cut up by many headings",
    "repeats": "the same labels recur, as in a list or a thread",
    "code": "it holds program code",
    "prices": "it lists prices",
    "forum_controls": "it has a forum's controls",
    "shop_controls": "it has a shop's controls",
    "sales_controls": "it has a sales page's controls",
    "manual_controls": "it has a manual's controls",
    "selling": "it speaks of us and you, as a company does",
    "chatting": "it is written like a chat",
    "statute": "it is the text of a statute",
    "home_address": "its address is a home page's",
    "forum_address": "its address is a forum's",
    "catalogue_address": "its address is that of a list, a shop or a manual",
}

MAX_LINES = 1500
SAMPLE = 1800

_SHOP_TYPES = {"product", "productgroup", "offer", "service", "softwareapplication", "course", "jobposting"}
_FORUM_TYPES = {"discussionforumposting", "qapage", "question"}
_LIST_TYPES = {"collectionpage", "searchresultspage", "itemlist", "aboutpage", "contactpage", "faqpage"}
_SENTENCE_END = re.compile(r"[。！？；।۔؟]|[.!?][\"'”’»“)]?(?: |$)")
_CUT_OFF = ("...", "…", "详细", "详情", "全文", "more", "More")
_DATE = re.compile(
    r"\d(?:\d{3}[-/.年]\d\d?[-/.月]\d|\d?[-/月]\d\d\b|\d?, 20\d\d|\d? [A-Z][a-z]{2,8} 20\d\d| \w{1,7} ago)"
)
_PRICE = re.compile(r"[$€£¥￥₹] ?\d")
_EDITOR = re.compile(r"(?:编辑|編輯|责编|責編|审核|供稿)\s?[:：]")
_HOME = re.compile(r"[^/]*//[^/?]*/?(?:(?:index|default|home)\.\w+)?")
_TRIMMED = "0123456789 #:：,.?!()（）[]»›>+"

Signs = Iterator[tuple[str, float]]


def weigh_signs(reading: Reading) -> dict[str, float]:
    """The signs that are present, with their strength."""
    groups = (_markup, _container, _credits, _title, _text, _layout, _controls, _wording, _address)
    return {name: min(float(value), 1.0) for group in groups for name, value in group(reading) if value > 0}


def _markup(reading: Reading) -> Signs:
    metadata = reading.metadata
    types = {name for entity in metadata.entities for name in types_of(entity)}
    for node in reading.document.tree.css("[itemtype]")[:30]:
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


def _container(reading: Reading) -> Signs:
    node, names = reading.body.node, ""
    for _ in range(4):
        if node is not None and node.tag not in ("body", "html"):
            attributes = node.attributes
            names += f"{attributes.get('class') or ''} {attributes.get('id') or ''} "[:80].lower()
            node = node.parent
    yield "story_container", bool(telltales.STORY_CONTAINER.search(names))
    yield "forum_container", bool(telltales.FORUM_CONTAINER.search(names))


def _credits(reading: Reading) -> Signs:
    published, pictures = reading.published, len(reading.body.pictures)
    yield "dated", published.value is not None or published.shown
    yield "timed", isinstance(published.value, datetime)
    yield "declared_date", published.declared
    yield "dateline", published.shown
    yield "source", _credits_an_outlet(reading)
    yield "authors", bool(reading.authors)
    yield (
        "editor",
        reading.language == "zh"
        and any(_EDITOR.search(line.text) for line in reading.around.head + reading.around.foot),
    )
    yield (
        "pictures",
        published.shown
        and pictures > 0
        and len(reading.body.paragraphs) <= 2 * pictures
        and _headline_size(reading) > 16,
    )


def _credits_an_outlet(reading: Reading) -> bool:
    """A bare name beside the date may as well be a forum member's."""
    return bool(reading.source) and reading.origins["source"] != BARE_NAME


def _headline_size(reading: Reading) -> float:
    """In letters of English; a Chinese character says as much as three of them."""
    return width(reading.headline.text) * (1.6 if reading.language in ("zh", "ja", "ko") else 1)


def _title(reading: Reading) -> Signs:
    headline, metadata = reading.headline, reading.metadata
    text = headline.text
    size = _headline_size(reading)
    yield "no_headline", headline.line is None and reading.body.start is not None
    yield "sentence_headline", (size - 20) / 30
    yield "label_headline", (24 - size) / 12
    yield "channel_headline", is_site_name(text, {letters(name) for name in metadata.site_names()})
    yield "service_title", size < 60 and (bool(telltales.SERVICE_TITLE.fullmatch(text)) or _is_date(text))
    yield "forum_title", bool(telltales.FORUM_TITLE.search(metadata.window_title.replace(text, "")))
    paragraphs = reading.body.paragraphs
    notices = [text] if size < 36 or (size < 70 and not reading.published.shown) else []
    if not reading.published.shown and sum(map(len, paragraphs)) < 300:
        notices += [metadata.window_title[:80], *paragraphs[:3]]
    yield "missing_page", any(map(telltales.MISSING_PAGE.search, notices))


def _is_date(text: str) -> bool:
    """A calendar's or an archive's page is headed by a day or a month."""
    if re.fullmatch(r"(?:\w+ )?20\d\d(?:\s?[-/年]\s?\d\d?月?)?", text):
        return True
    return "20" in text and any(len(text) - (found.end - found.start) < 3 for found in mentions(text, None))


def _is_prose(text: str) -> bool:
    return len(text) > 9 and (len(text) > 200 or text[-1] in ".。" or bool(_SENTENCE_END.search(text)))


def _text(reading: Reading) -> Signs:
    paragraphs = reading.body.paragraphs[:MAX_LINES]
    prose = [text for text in paragraphs if _is_prose(text)]
    size = sum(map(len, paragraphs))
    yield "no_text", 1 - sum(map(width, paragraphs[:30])) / 50
    yield "long_prose", math.log1p(sum(map(width, prose[:20])) / 150) / 2.5
    yield "mostly_prose", sum(map(len, prose)) / (size or 1)
    cut_off = sum(text.rstrip("])】>» ").endswith(_CUT_OFF) for text in paragraphs)
    yield "summaries", cut_off > 1 and 2 * cut_off / len(paragraphs)
    clauses = sum(
        bool(telltales.STATUTE_CLAUSE.match(text)) for text in paragraphs[:60] if text.startswith("第")
    )
    yield "statute", (clauses - 2) / 6


def _is_headline_link(line: Line) -> bool:
    return line.link_length > 5 and line.link_length * 2 > len(line.text) and width(line.text) > 15


def _link_runs(lines: list[Line]) -> int:
    """A box of related links is one run; in a list with summaries each link is a run of its own."""
    return sum(is_link for is_link, _ in groupby(lines, _is_headline_link))


def _peers(lines: list[Line], headline: int) -> int:
    """How many links near a linked headline are set like it."""
    own = lines[headline]
    if not own.link_length:
        return 0
    near = [
        line
        for line in lines[max(headline - 12, 0) : headline + 12]
        if line.tag == own.tag and line is not own
    ]
    style = own.node.attributes.get("class")
    return sum(_is_headline_link(line) and line.node.attributes.get("class") == style for line in near)


def _layout(reading: Reading) -> Signs:
    lines, body, headline = reading.lines[:MAX_LINES], reading.body, reading.headline.line
    if body.start is None and body.paragraphs:
        # The text is embedded, so the markup is only the shell around it.
        yield "text_follows", True
        yield "dated_story", reading.published.value is not None
        return
    size = sum(map(len, body.paragraphs))
    start, end = body.start or 0, body.end or 0
    inside = reading.lines[start:end][:MAX_LINES]
    prose = [line for line in inside if line.link_length * 2 < len(line.text) and _is_prose(line.text)]
    links = sum(map(_is_headline_link, inside))
    all_links = sum(line.link_length for line in lines)
    loose = sum(len(line.text) for line in lines if len(line.text) > 50 and not line.link_length)
    yield "links_in_text", links > 1 and _link_runs(inside) / (len(prose) + 1) * 1.5
    yield "mostly_links", all_links > 100 and (all_links / (all_links + size) - 0.6) / 0.4
    yield "scattered", 1 - size / (loose or 1) if loose else 0
    yield (
        "many_headings",
        3 * sum(line.tag in ("h2", "h3", "h4", "h5") for line in inside) / (len(inside) + 5),
    )
    yield "code", len({line.node.mem_id for line in inside if line.tag == "pre"}) / 2
    span = reading.lines[min(start, headline or start) : end + 2][:MAX_LINES]
    dates = sum(len(line.text) < 60 and bool(_DATE.search(line.text)) for line in span)
    yield "many_dates", (dates - 2) / 4
    if headline is None:
        return
    below = reading.lines[headline + 1 : headline + 9]
    lead = next((index for index, line in enumerate(below) if line in prose[:3]), len(below))
    listed = sum(map(_is_headline_link, below[:lead]))
    follows = bool(prose) and -2 <= start - headline <= 12
    unbroken = follows and listed < 2 and _link_runs(inside) < 2 + len(prose) / 5 and not (listed and links)
    yield "one_of_many", _peers(reading.lines, headline) / 2
    yield "links_below_headline", listed / 3
    yield "text_follows", follows
    listed_after = sum(map(_is_headline_link, reading.lines[end : end + 3]))
    # A list under a label, with a sentence to introduce it.
    unbroken &= not (len(prose) == 1 and listed_after > 1 and _headline_size(reading) < 20)
    yield "dated_story", unbroken and reading.published.shown and dates < 4
    yield (
        "plain_story",
        unbroken
        and dates < 4
        and len(reading.lines) - len(inside) < 30
        and size > all_links / 2
        and (len(prose) - 0.5) / 1.5,
    )


def _controls(reading: Reading) -> Signs:
    short = [line.text for line in reading.lines[:MAX_LINES] if len(line.text) < 32]
    labels = Counter(text.lower().partition(":")[0].partition("：")[0].strip(_TRIMMED) for text in short)
    for name, controls in (
        ("forum_controls", telltales.FORUM_CONTROLS),
        ("shop_controls", telltales.SHOP_CONTROLS),
        ("sales_controls", telltales.SALES_CONTROLS),
        ("manual_controls", telltales.MANUAL_CONTROLS),
    ):
        # Any site may have one such label.
        yield name, (sum(min(labels[label], 2) for label in labels.keys() & controls) - 1) / 5
    yield "repeats", sum(count > 3 for label, count in labels.items() if label) / 8
    yield "prices", len(_PRICE.findall("\n".join(short))) / 4


def _wording(reading: Reading) -> Signs:
    sample = " ".join(reading.body.paragraphs[:40])[:SAMPLE]
    if reading.language == "zh":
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
    doubt = 0.4 if _credits_an_outlet(reading) and reading.published.shown else 1
    yield "selling", doubt * min(20 * selling / size, 1)
    yield "chatting", doubt * min(25 * chatting / size, 1)


def _address(reading: Reading) -> Signs:
    url = reading.document.url[:500].lower()
    yield "home_address", bool(_HOME.fullmatch(url))
    yield "story_address", bool(telltales.STORY_ADDRESS.search(url))
    yield "forum_address", bool(telltales.FORUM_ADDRESS.search(url))
    yield "catalogue_address", bool(telltales.CATALOGUE_ADDRESS.search(url))
