import newsspider.console  # noqa: F401  Before Scrapy loads each command.
