"""What the user asked for: arguments, seeds, periods and topic files. Pure."""
