"""The live state of one run, which Scrapy's components share through `Job`."""
