"""A page's signs, weighed by `weights.json` (see benchmarks/fit_verdict.py)."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from newsspider.page.consent import asks_for_consent
from newsspider.page.findings import Findings
from newsspider.page.verdict.evidence import structure_signs, word_signs

MAX_REASONS = 6
# A sign that moves the sum by less is not worth a mention.
NOTABLE = 0.25
# With this many points, the vocabulary of a declared article is not examined. Nor is that of a page
# with half as many against it, since words add less than that.
BEYOND_DOUBT = 8
FOR = {
    "news_markup": "it is marked up as a news article",
    "article_markup": "it is marked up as an article",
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
    "titled_story": "the page is named after its dated text",
    "pictures": "it shows pictures under a dateline",
    "visual_story": "it is a dated gallery or video",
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
    "refused_visit": "it says that the visit was blocked",
    "standing_page": "it is a standing page, such as an office's or a history",
    "forum_title": "its title names a forum",
    "no_text": "it has next to no text",
    "links_in_text": "headline links run through its text",
    "links_below_headline": "a list of links follows the headline",
    "linked_headline": "its headline is a link to another page",
    "one_of_many": "its headline is one link among others like it",
    "summaries": "its paragraphs are cut-off summaries",
    "teasers": "its paragraphs end in links to their whole stories",
    "cards": "its text is a list of pictures with titles",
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
    "section_address": "its address is that of a section or a special",
    "undated_in_frame": "it has a site's menus, but no date and no credit",
    "other_title": "its title names something other than its headline",
    "forum_address": "its address is a forum's",
    "catalogue_address": "its address is that of a list, a shop or a manual",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    is_news: bool
    score: float
    # Those that support the verdict, the weightiest first.
    reasons: list[str]


def judge(findings: Findings, fills_layout: bool = False) -> Verdict:
    body = findings.body
    if not (body.paragraphs or body.pictures or body.videos or fills_layout):
        return Verdict(False, 0.0, ["it has no text, picture or video"])
    if asks_for_consent(findings.document, "\n".join(body.paragraphs)):
        return Verdict(False, 0.0, ["it asks for the visitor's consent"])
    if fills_layout:
        return Verdict(True, 1.0, ["it fills the layout of the site's stories"])
    points = _points(structure_signs(findings))
    so_far = sum(points.values())
    if so_far > -BEYOND_DOUBT / 2 and (not findings.metadata.article or so_far < BEYOND_DOUBT):
        points |= _points(word_signs(findings))
    total = _weights()["bias"] + sum(points.values())
    is_news = total >= 0
    wordings = FOR if is_news else AGAINST
    ranked = sorted(points, key=lambda name: -abs(points[name]))
    reasons = [wordings[name] for name in ranked if name in wordings and abs(points[name]) >= NOTABLE]
    if not is_news and "dated" not in points:
        reasons.append("it has no publication date")
    score = round(1 / (1 + math.exp(-total)), 3)
    return Verdict(is_news, score, reasons[:MAX_REASONS] or ["too little speaks for a story"])


def _points(signs: dict[str, float]) -> dict[str, float]:
    weights = _weights()
    return {name: weights[name] * strength for name, strength in signs.items()}


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
