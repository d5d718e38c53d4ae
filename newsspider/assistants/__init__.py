"""Language models: one that judges a topic's stories, and one that reads the library. Both need an extra."""
