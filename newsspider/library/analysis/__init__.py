"""Topics, events and trends: worked out from stored stories, after their commit."""
