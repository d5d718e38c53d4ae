"""The reader: the web pages over a library."""
