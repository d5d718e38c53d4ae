"""Sites that scripts build. `renderer` is the way in; `chromium` is loaded only when a page needs it."""


class BrowserFailed(Exception):
    """It hung or crashed, or a page in it did."""


class NoBrowser(Exception):
    """None can be had. The argument is the reason."""
