"""Stories that the user starred."""
