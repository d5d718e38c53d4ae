"""Where a site's fields stand: learned by a vote of its pages, and checked on each use."""
