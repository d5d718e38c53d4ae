"""What a library has to tell people: its status, the digest, and what became of a URL."""
