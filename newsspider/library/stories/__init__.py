"""Stories: written, indexed, grouped and read back."""
