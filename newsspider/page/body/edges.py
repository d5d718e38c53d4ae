"""What stands at either end of a story's element and is not the story."""

from newsspider.page.body import pleas, wording
from newsspider.page.body.joining import is_cell
from newsspider.page.body.weights import SOLID, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters

# How many lines at the start are examined, and how many at the end.
OPENING_LINES, CLOSING_LINES = 3, 20
# What follows the story weighs at most this share of the whole.
CLOSING_SHARE = 0.25
# Short lines among the pleas go with them, up to this much prose.
MAX_SWEPT = 5 * SOLID
# A summary is known by runs of so many letters, and this share of them must be in the text.
RUN, REPEATED = 4, 0.8
MIN_SUMMARY, MAX_SUMMARY, SUMMED_UP = 14, 300, 3000

_SUMMARY_LABEL = lazy_regex(
    r"\W?(?:(?:核心|[内內]容|[阅閱][读讀]|文章)?(?:摘要|提要|提示)|[导導][语語读讀])\s?[:：|】\]]"
)
_PICTURE_NOTE = lazy_regex(r"\s?[(（][组組多]?[图圖][)）]$")


def without_opening(weights: Weights, kept: list[int], shape: tuple[str, ...]) -> list[int]:
    """Without a copy of the headline, a plea, or a summary that is cut from the text."""
    lines = weights.lines
    headline = "" if weights.headline is None else _key(lines[weights.headline].text)
    dropped = set()
    for position, index in enumerate(kept[: min(OPENING_LINES, len(kept) - 1)]):
        text = lines[index].text
        is_apart = wording.ends_sentence(text) and weights.shape(lines[index].block) != shape
        is_apart = is_apart or _SUMMARY_LABEL.match(text) is not None
        if (
            (position == 0 and len(text) < MAX_SUMMARY and _key(text) == headline)
            or (len(text) < pleas.MAX_BRIEF_PLEA and _is_promotion(text))
            or (_is_aside(text) and pleas.is_plea(text))
            or (is_apart and _is_cut_from(text, [lines[i].text for i in kept[position + 1 : position + 60]]))
        ):
            dropped.add(index)
    return [index for index in kept if index not in dropped] if dropped else kept


def without_closing(weights: Weights, kept: list[int]) -> list[int]:
    """Up to the first of the pleas, disclaimers and end marks that only short lines follow."""
    texts = [weights.lines[index].text for index in kept[-CLOSING_LINES:]]
    if any(map(pleas.is_of_a_notice, texts)):
        return kept
    allowed = CLOSING_SHARE * sum(weights.of[index] for index in kept)
    end, swept = len(kept), 0.0
    for position in range(len(kept) - 1, max(len(kept) - CLOSING_LINES, 1) - 1, -1):
        index, text = kept[position], texts[position - len(kept)]
        allowed -= weights.of[index]
        if is_cell(weights.lines[index]):
            break
        if _is_promotion(text) or pleas.is_end_mark(text) or wording.is_disclaimer(text):
            if allowed < 0 and not (position == end - 1 and len(text) < pleas.MAX_BRIEF_PLEA):
                break
            end = position
        elif end == position + 1 < len(kept) and (pleas.leads_in(text) or wording.is_dangling_label(text)):
            end = position
        elif not pleas.addresses_the_reader(text):
            swept += weights.prose[index]
            if weights.prose[index] > 2 * SOLID or swept > MAX_SWEPT or not wording.is_east_asian(texts[0]):
                break
    return kept[:end]


def _is_promotion(text: str) -> bool:
    return wording.is_east_asian(text) and (pleas.is_all_plea(text) or pleas.names_an_account(text))


def _is_aside(text: str) -> bool:
    return _SUMMARY_LABEL.match(text) is not None or text[0] + text[-1] in ("【】", "（）", "[]")


def _key(headline: str) -> str:
    return letters(_PICTURE_NOTE.sub("", headline))


def _is_cut_from(summary: str, following: list[str]) -> bool:
    if not MIN_SUMMARY <= len(summary) <= MAX_SUMMARY or not wording.is_east_asian(summary):
        return False
    label = _SUMMARY_LABEL.match(summary)
    key = letters(summary[label.end() :] if label else summary)
    text = letters(wording.without_profile_links("".join(following)[:SUMMED_UP]))
    runs = [key[start : start + RUN] for start in range(len(key) - RUN + 1)]
    return sum(run in text for run in runs) > REPEATED * len(runs)
