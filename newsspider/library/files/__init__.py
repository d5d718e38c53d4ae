"""Text files, pictures and the archive."""
