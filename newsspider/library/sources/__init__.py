"""What `watch` follows."""
