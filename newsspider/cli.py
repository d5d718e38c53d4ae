"""`newsspider COMMAND` is `scrapy COMMAND` with this project's settings, from any folder."""

import os


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "newsspider.settings"
    from scrapy.cmdline import execute

    execute()
