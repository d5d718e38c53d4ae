"""Links and frames that do something for the reader, and hold no news on any site."""

import re

from selectolax.lexbor import LexborNode

from newsspider.urls.hrefs import split

# A button hands a page's address to a service. A link that only counts clicks has no such word.
_SHARING = re.compile(r"shar(?:e|ing)|intent/|/submit|/pin/|/send|/bookmark|sign-?in|log-?in", re.IGNORECASE)
_HANDS_OVER = re.compile(r"=https?(?::|%3A)", re.IGNORECASE)
_LOCALE = re.compile(r"\?\w+=[A-Za-z]{2}(?:[_-][A-Za-z]{2,4})?$")
_WIDGET = re.compile(
    r"(?<![a-z])(?:ads?|pagead|adv|advert\w*|banner|embed|player|plugins?|widgets?|login|signin|passport"
    r"|comments?|share|vote|weather|stats?|counter|track\w*|pixel|blank|avatar)(?![a-z])",
    re.IGNORECASE,
)
_NO_WIDTH = re.compile(r"(?<![\w-])width:\s*[01](?:px)?\s*(?:;|!|$)")


def is_button(url: str) -> bool:
    """It shares a page, or signs in and comes back to one."""
    address, _, query = url.partition("?")
    return bool(query and _HANDS_OVER.search(query) and _SHARING.search(split(address)[2]))


def picks_a_locale(url: str) -> bool:
    return bool(_LOCALE.search(url))


def is_widget(url: str) -> bool:
    """For an address in a frame or a script, where a word like "player" is no part of a headline."""
    return bool(_WIDGET.search(split(url)[2]))


def is_unseen(frame: LexborNode) -> bool:
    """A frame that is hidden or has no height may be a tab, or wait for a script to size it."""
    attributes = frame.attributes
    if frame.parent is not None and frame.parent.tag == "noscript":
        return True
    return attributes.get("width") in ("0", "1") or bool(_NO_WIDTH.search(attributes.get("style") or ""))
