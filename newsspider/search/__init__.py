"""What the full-text index holds of a story, and what a hit shows. Pure."""
