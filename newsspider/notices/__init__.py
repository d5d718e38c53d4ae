"""A captcha, a block or a "not found" in a page's place: the signs on a page, and the judgement. Pure."""
