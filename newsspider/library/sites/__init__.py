"""What is known of each site, whichever crawl found it out."""
