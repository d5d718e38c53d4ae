"""Which links to follow, what an answer means, when to look again and when to give up. Pure."""
