"""`scrapy reparse`: pages from archives and folders, through the crawl's own filters and pipelines."""
