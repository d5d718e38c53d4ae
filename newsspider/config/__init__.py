"""What the user asked for: arguments, seeds and periods. Pure."""
