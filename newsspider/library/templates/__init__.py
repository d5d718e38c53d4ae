"""What each site's template is learned from, and the stories that it has yet to clean."""
