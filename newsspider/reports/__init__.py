"""What the commands tell of a library."""
