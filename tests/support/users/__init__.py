"""What a Scrapy user might add to the project."""
