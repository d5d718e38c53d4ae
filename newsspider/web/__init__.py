"""The reader: a read-only web app over a library."""
