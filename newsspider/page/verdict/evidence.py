"""The signs that a page is, or is not, a news story. Each is measured from 0 to 1."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby, islice, takewhile

from newsspider.page.dates import is_date
from newsspider.page.document import ancestors
from newsspider.page.fields.source import ACCOUNT, BARE_NAME
from newsspider.page.fields.titles import is_site_name
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo, letters, width
from newsspider.page.lines import Line
from newsspider.page.metadata import types_of
from newsspider.page.state.credits import OUTLET
from newsspider.page.verdict import telltales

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
MAX_LINES = 1500
# A headline under this size is a label such as 经济新闻.
LABEL_SIZE = 20
FEW_WORDS = 80

_SENTENCE_END = lazy_regex(r"[。！？；।۔؟]|[.!?][\"'”’»“)]?(?: |$)")
_DATE = lazy_regex(
    r"\d(?:\d{3}[-/.年]\d\d?[-/.月]\d|\d?[-/月]\d\d\b|\d?, 20\d\d|\d? [A-Z][a-z]{2,8} 20\d\d| \w{1,7} ago)"
)
_READ_ON = tuple(frame.format(word) for word in ("详情", "详细", "全文") for frame in ("[{}]", "【{}】"))
_SUBHEADINGS = frozenset(("h2", "h3", "h4", "h5"))

Signs = Iterator[tuple[str, float]]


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
    yield "og_other", og_type not in ("", "article", "news")
    yield "shop_markup", not is_article and ("product" in og_type or not types.isdisjoint(_SHOP_TYPES))
    yield "list_markup", not is_article and not types.isdisjoint(_LIST_TYPES)
    is_forum = telltales.FORUM_SOFTWARE.search(metadata.metas.get("generator", "")[:100])
    yield "forum_markup", bool(is_forum) or not types.isdisjoint(_FORUM_TYPES)


def _container(findings: Findings) -> Signs:
    nodes = (node for node in islice(ancestors(findings.body.node), 4) if node.tag not in ("body", "html"))
    names = "".join(f"{node.attrs.get('class') or ''} {node.id or ''} "[:80].lower() for node in nodes)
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
    credits = findings.around.head + findings.around.foot if findings.language == "zh" else []
    yield "editor", any(_EDITOR.search(line.text) for line in credits)
    is_illustrated = pictures > 0 and len(findings.body.paragraphs) <= 2 * pictures
    yield "pictures", published.shown and is_illustrated and headline_size(findings) > 16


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
    is_drawn = body.start is None and bool(body.paragraphs or body.is_gallery)
    is_missing = headline.line is None and not is_drawn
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
    clauses = sum(bool(telltales.STATUTE_CLAUSE.match(text)) for text in paragraphs[:60])
    yield "statute", (clauses - 2) / 6


def _is_visual_story(findings: Findings) -> bool:
    body = findings.body
    is_brief = findings.published.shown and sum(map(width, body.paragraphs)) <= FEW_WORDS
    if body.is_gallery or (body.videos and (body.start is None or is_brief)):
        return findings.published.value is not None and LABEL_SIZE < headline_size(findings) < POST_SIZE
    return is_picture_post(findings)


def _layout(findings: Findings) -> Signs:
    if (findings.body.start is None and findings.body.paragraphs) or _is_visual_story(findings):
        # The text is embedded or next to nothing, so the lines are only the shell around the story.
        yield "text_follows", True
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


def layout_signs(findings: Findings) -> Signs:
    lines, body = findings.lines, findings.body
    start, end = body.start or 0, body.end or 0
    inside = lines[start:end][:MAX_LINES]
    size = sum(map(len, body.paragraphs))
    linked = sum([line.link_length for line in lines])
    loose = sum([length for line in lines if not line.link_length and (length := len(line.text)) > 50])
    prose = sum(line.link_length * 2 < len(line.text) and is_prose(line.text) for line in inside)
    # A box of related links is one run; in a list with summaries each link is a run of its own.
    runs = sum(is_link for is_link, _ in groupby(inside, _is_headline_link))
    span = lines[min(start, findings.headline.line or start) : end + 1][:MAX_LINES]
    dates = sum(len(line.text) < 60 and bool(_DATE.search(line.text)) for line in span)
    teasers = sum(line.link_length > 0 and line.text.endswith(_READ_ON) for line in lines[start : end + 1])
    cards = {image.block for image in lines.images if start <= image.line < end and image.block.tag == "li"}
    is_story = _is_one_text(findings, prose, runs) and dates < 4
    # A brief on a portal is mostly links too, but there the page is named after it.
    is_brief = (
        is_story
        and findings.published.shown
        and findings.headline.text[:12] in findings.metadata.window_title
    )
    yield "titled_story", is_brief
    is_bare = len(lines) - len(inside) < 30 and size > linked / 2
    yield "plain_story", is_story and is_bare and (prose - 0.5) / 1.5
    yield "mostly_links", linked > 100 and (linked / (linked + size) - 0.6) * (1.2 if is_brief else 2.5)
    yield "links_in_text", runs > 1 and 1.5 * runs / (prose + 1)
    yield "scattered", loose and 1 - size / loose
    yield "many_headings", 3 * sum(line.tag in _SUBHEADINGS for line in inside) / (len(inside) + 5)
    yield "code", len({line.block for line in inside if line.tag == "pre"}) / 2
    yield "teasers", (teasers - 1) / 2
    yield "cards", not findings.published.shown and 4 * prose < len(cards) and (len(cards) - 4) / 4
    yield "many_dates", (dates - 2) / 4
    if (headline := findings.headline.line) is not None:
        yield "text_follows", prose > 0 and _text_follows(headline, start)
        yield "one_of_many", _peers(lines, headline) / 2
        yield "links_below_headline", _links_before_prose(lines, headline) / 3


def is_picture_post(findings: Findings) -> bool:
    """A headline, its one dateline and pictures, with a few words at most."""
    body, headline, dateline = findings.body, findings.headline.line, findings.published.line
    if not (body.pictures and dateline) or headline is None or sum(map(width, body.paragraphs)) > FEW_WORDS:
        return False
    below = findings.lines[headline : headline + 8]
    if below[0].link_length or dateline not in below[:5]:
        return False
    # In a list of pictures, the next one's date is set like the first.
    return not any(
        line is not dateline and line.tag == dateline.tag and not line.link_length and is_date(line.text)
        for line in below[below.index(dateline) :]
    )


def is_prose(text: str) -> bool:
    return len(text) > 9 and (len(text) > 200 or text[-1] in ".。" or bool(_SENTENCE_END.search(text)))


def headline_size(findings: Findings) -> float:
    """In letters of English; a Chinese character says as much as three of them."""
    return width(findings.headline.text) * (1.6 if findings.language in ("zh", "ja", "ko") else 1)


def _is_one_text(findings: Findings, prose: int, runs: int) -> bool:
    """Whether the headline heads prose, rather than a list with a sentence here and there."""
    headline, start, end = findings.headline.line, findings.body.start, findings.body.end
    if headline is None or start is None or end is None or not prose or not _text_follows(headline, start):
        return False
    listed = _links_before_prose(findings.lines, headline)
    if listed > 1 or (listed and runs) or runs >= 2 + prose / 5:
        return False
    introduces_list = prose == 1 and sum(map(_is_headline_link, findings.lines[end : end + 3])) > 1
    return not (introduces_list and headline_size(findings) < LABEL_SIZE and not findings.published.shown)


def _text_follows(headline: int, start: int) -> bool:
    return -2 <= start - headline <= 12


def _is_headline_link(line: Line) -> bool:
    return line.link_length > 5 and line.link_length * 2 > len(line.text) and width(line.text) > 15


def _links_before_prose(lines: list[Line], headline: int) -> int:
    below = lines[headline + 1 : headline + 9]
    before = takewhile(lambda line: _is_headline_link(line) or not is_prose(line.text), below)
    return sum(map(_is_headline_link, before))


def _peers(lines: list[Line], headline: int) -> int:
    """How many links near a linked headline are set like it."""
    own = lines[headline]
    if not own.link_length:
        return 0
    near = [
        one for one in lines[max(headline - 12, 0) : headline + 12] if one.tag == own.tag and one is not own
    ]
    style = own.node.attributes.get("class")
    return sum(_is_headline_link(line) and line.node.attributes.get("class") == style for line in near)
