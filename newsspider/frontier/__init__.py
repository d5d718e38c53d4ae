"""Which links to follow, when to look again and when to give up. Pure."""
