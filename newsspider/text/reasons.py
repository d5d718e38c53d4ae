"""Why something became of a page: a code with parameters, turned into words only for display.

A reason is stored as text: its code, then any parameters as a JSON list, as in `http[404]`.
"""

import json
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from string import Formatter
from typing import Self


class Reason(StrEnum):
    """Libraries store the codes. The words also name Scrapy's stats, so neither changes."""

    words: str
    # The health of a site that keeps answering so: a `State` of `frontier.health`.
    state: str

    def __new__(cls, code: str, words: str, state: str = "unreachable") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.words, member.state = code, words, state
        return member

    def of(self, *parameters: object) -> str:
        """In the order of the words' fields. A field called `reason` takes another reason."""
        return self + json.dumps(parameters, ensure_ascii=False, separators=(",", ":"))

    # Read, but not wanted.
    NOT_A_STORY = "not_a_story", "not a story"
    EMPTY = "empty", "no text, picture or video"
    ONLY_PICTURES = "only_pictures", "the story is told in pictures"
    ONLY_VIDEO = "only_video", "the story is a video"
    LIST_BY_RULE = "list_by_rule", "a list, by a rule"
    TITLE_SUFFIX = "title_suffix", "title does not end in one of `words`"
    TITLE_WORDS = "title_words", "title holds none of `words`"
    TOO_OLD = "too_old", "before `since`"
    TOO_NEW = "too_new", "after `until`"
    UNDATED = "undated", "no date (undated=yes keeps these)"
    OFF_TOPIC = "off_topic", "off topic"
    DELETED = "deleted", "deleted from the library"
    NOT_STORED_BEFORE = "not_stored_before", "not stored before"
    DROPPED_BY_MIDDLEWARE = "dropped_by_middleware", "dropped by a middleware"
    DROPPED_BY_PIPELINE = "dropped_by_pipeline", "dropped by a pipeline"
    # Led elsewhere.
    REDIRECT = "redirect", "redirect", "broken"
    STORY_PAGE = "story_page", "another page of a story"
    SAME_STORY = "same_story", "same story at another URL"
    NOT_MODIFIED = "not_modified", "not modified"
    NO_HTTPS = "no_https", "no https"
    LISTING = "listing", "feed, sitemap or JSON list"
    OWN_CALLBACK = "own_callback", "handled by a callback of your own"
    # Left alone.
    PAST_SINCE = "past_since", "list is past `since`"
    BY_RULE = "by_rule", "never fetched, by a rule"
    FORBIDDEN = "forbidden", "forbidden by robots.txt", "forbidden"
    PRIVATE = "private", "private address (NEWS_ALLOW_PRIVATE=True allows it)"
    OUT_OF_SCOPE = "out_of_scope", "redirects out of scope", "broken"
    NOT_A_PAGE = "not_a_page", "not a page", "broken"
    TOO_LARGE = "too_large", "too large", "broken"
    UNREADABLE = "unreadable", "unreadable", "broken"
    IGNORED = "ignored", "ignored by a middleware"
    PART_OF_LISTING = "part_of_listing", "part of a feed or sitemap"
    TOO_MANY_LINKS = "too_many_links", "a page's links past the first {count}"
    NOT_ARCHIVED = "not_archived", "not in the archive"
    DAMAGED_RECORD = "damaged_record", "damaged record in an archive file"
    NO_ORIGINAL = "no_original", "revisit record whose original is in none of these files"
    ENDLESS = "endless", "URL pattern that gives no stories"
    NO_NEWS = "no_news", "site given up: no news in a fair sample"
    CRASHES = "crashes", "crashed the crawler repeatedly"
    # No answer, or an error.
    HTTP = "http", "HTTP {status}"
    ROBOTS_FAILS = "robots_fails", "robots.txt answers HTTP {status}, which forbids all for now"
    TOO_MANY_REDIRECTS = "too_many_redirects", "too many redirects", "broken"
    BAD_REDIRECT = "bad_redirect", "redirects to no web address", "broken"
    NO_SUCH_HOST = "no_such_host", "host name not found"
    CONNECTION_REFUSED = "connection_refused", "connection refused"
    TIMED_OUT = "timed_out", "timed out"
    CUT_OFF = "cut_off", "cut off"
    DOWNLOAD_FAILED = "download_failed", "download failed"
    BAD_CERTIFICATE = (
        "bad_certificate",
        "certificate not trusted (DOWNLOAD_VERIFY_CERTIFICATES=False accepts it)",
    )
    INCOMPLETE_CHAIN = (
        "incomplete_chain",
        'intermediate certificate missing or unknown (tls = "incomplete-chain" in a rule accepts it)',
    )
    OLD_TLS = "old_tls", 'only TLS 1.0, TLS 1.1 or weak ciphers (tls = "old-versions" in a rule accepts them)'
    OLD_RENEGOTIATION = (
        "old_renegotiation",
        'TLS without secure renegotiation (tls = "old-renegotiation" in a rule accepts it)',
    )
    NO_SUCH_PAGE = "no_such_page", "a guessed day or next page that is not there"
    HOST_SILENT = "host_silent", "host stopped answering"
    LONG_WAIT = "long_wait", "host asks for a long wait", "blocked"
    PARSER_CRASHED = "parser_crashed", "crashed the page reader", "broken"
    SPIDER_ERROR = "spider_error", "error in the spider", "broken"
    PIPELINE_ERROR = "pipeline_error", "error in a pipeline", "broken"
    STORY_PAGE_FAILED = "story_page_failed", "a story's page: {reason}"
    # An answer that stands in a page's place.
    CAPTCHA = "captcha", "a captcha", "captcha"
    BLOCKED = "blocked", "a firewall's notice", "blocked"
    CONSENT = "consent", "a page that asks for consent", "broken"
    MAINTENANCE = "maintenance", "a maintenance notice", "maintenance"
    SOFT_404 = "soft_404", "says that the page is not there", "broken"
    SHELL = "shell", "an empty page that scripts fill", "shell"
    SAME_BODY = "same_body", "one page at many URLs", "broken"
    NO_LINKS = "no_links", "a list without its links", "broken"
    TEASER = "teaser", "only the start is shown to guests"
    UNREACHED_PAGES = "unreached_pages", "it has further pages that could not be reached"
    UNLIKE_LINK = "unlike_link", "another page than its link promised", "broken"
    REDIRECTS_HOME = "redirects_home", "redirects to the home page", "broken"
    SITE_AWAY = "site_away", "not there, and nor are its site's lists"
    HOST_BLOCKS = "host_blocks", "host blocks us, and is left alone for now", "blocked"
    NO_STORIES = "no_stories", "no story was found"
    SILENT = "silent", "its lists show no new story, though by now they usually have", "silent"
    BARREN = "barren", "its new links give no stories: {reason}", "silent"
    BACKLOG = "backlog", "new stories come faster than it may be asked; {count} have waited long", "behind"
    # Why a list ends, or a listed story is still missing.
    LAST_PAGE = "last_page", "its last page names no further one"
    PAGE_REPEATS = "page_repeats", "a page repeats the one before"
    WAITING = "waiting", "not fetched yet"
    TOO_DEEP = "too_deep", "beyond `depth`"
    # Rendering.
    NO_BROWSER = "no_browser", "needs a browser: install Chromium, Chrome or Edge", "shell"
    NO_BROWSER_EXTRA = (
        "no_browser_extra",
        'needs a browser: install the extra with pip install ".[browser]"',
        "shell",
    )
    NO_SUCH_BROWSER = (
        "no_such_browser",
        "needs a browser: install Chromium, Chrome or Edge; there is none at {path}",
        "shell",
    )
    BROWSER_START = (
        "browser_start",
        "needs a browser: install Chromium, Chrome or Edge; {path} does not start: {complaint}",
        "shell",
    )
    BROWSER_FAILED = "browser_failed", "hung or crashed the browser twice", "shell"
    SCRIPT_REQUEST = "script_request", "a request of its scripts: {reason}", "shell"
    AT_HOST = "at_host", "from {host}: {reason}"
    SCRIPTED_PART = "scripted_part", "what scripts add to a page: {reason}"
    LIST_LIMIT = "list_limit", "list goes on past NEWS_BROWSER_STEPS"
    # Pictures.
    NOT_A_PICTURE = "not_a_picture", "not a picture"
    TOO_MANY_PIXELS = "too_many_pixels", "too many pixels"
    SMALL_PICTURE = "small_picture", "smaller than IMAGES_MIN_WIDTH or IMAGES_MIN_HEIGHT"
    PICTURE_MISSING = "picture_missing", "a picture: {reason}"
    ATTACHMENT_MISSING = "attachment_missing", "an attachment: {reason}"
    NOT_A_DOCUMENT = "not_a_document", "not a PDF or Office file"
    NO_UNICODE_MAP = "no_unicode_map", "text left out: its font has no Unicode map"
    NO_TEXT_IN_FILE = "no_text_in_file", "no text: a scan, or damaged, locked or too large"
    TEXT_CUT_SHORT = "text_cut_short", "text cut short by a limit or by damage"
    # Why stories wait for a model's answer.
    MODEL_IDLE = "model_idle", "nothing is asking just now: name a service in NEWS_MODEL_URL, and run watch"
    MODEL_AWAY = "model_away", "the service cannot be reached"
    MODEL_SLOW = "model_slow", "the service gave no answer within {seconds} seconds"
    MODEL_QUOTA = "model_quota", "the service is out of quota, or limits its rate (HTTP {status})"
    MODEL_KEY = "model_key", "the service refuses the key in NEWS_MODEL_KEY (HTTP {status})"
    MODEL_ADDRESS = "model_address", "NEWS_MODEL_URL or NEWS_MODEL is wrong (HTTP {status})"
    MODEL_ERROR = "model_error", "the service fails or refuses (HTTP {status})"
    MODEL_NONSENSE = "model_nonsense", "the model's reply was neither yes nor no"
    MODEL_RESTING = "model_resting", "the model gave no answer for these, and is asked again at growing gaps"
    MODEL_CAP = "model_cap", "the daily cap of {count} requests is reached (NEWS_MODEL_DAILY)"
    MODEL_HALF_CAP = (
        "model_half_cap",
        "after {count} requests, the rest of the daily cap is kept for new stories",
    )
    # Boards and rules.
    NO_ROWS = "no_rows", "board {board}: no rows", "no_rows"
    BOARD_FAILED = "board_failed", "board {board}: {reason}"
    # A board's name, a rule's and its field's, or a user's own words.
    NAMED = "named", "{name}"


NO_BROWSER_REASONS = (
    Reason.NO_BROWSER,
    Reason.NO_BROWSER_EXTRA,
    Reason.NO_SUCH_BROWSER,
    Reason.BROWSER_START,
)
# The page itself was had, and is empty.
SHELL_REASONS = (Reason.SHELL, Reason.BROWSER_FAILED, Reason.SCRIPT_REQUEST, *NO_BROWSER_REASONS)


def code_of(reason: str) -> str:
    return reason.partition("[")[0]


def reason_of(reason: str) -> Reason | None:
    return _by_code().get(code_of(reason))


def parameters_of(reason: str) -> list[object]:
    return json.loads(reason[len(code_of(reason)) :] or "[]")


class Words(str):
    """A reason as users are given it, in English. It keeps its code, to be stored and translated by."""

    code: str


def stored_form(words: str) -> str:
    """Words of a user's own are kept as they are, even if they look like a code."""
    return words.code if isinstance(words, Words) else Reason.NAMED.of(words)


def words_of(reason: str, translate: Callable[[str], str] = str) -> str:
    """`translate` takes a reason's words before their fields are filled in."""
    known = reason_of(reason)
    if known is None:
        return reason
    values = {
        name: words_of(str(value), translate) if name == "reason" else value
        for name, value in zip(_fields(known), parameters_of(reason), strict=True)
    }
    words = Words(translate(known.words).format(**values))
    words.code = str(reason)
    return words


@cache
def _by_code() -> dict[str, Reason]:
    return {known.value: known for known in Reason}


@cache
def _fields(known: Reason) -> list[str]:
    return [name for _, name, *_ in Formatter().parse(known.words) if name]
