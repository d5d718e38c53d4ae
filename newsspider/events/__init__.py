"""Which stories report one event, what tells it best, and which words are rising. Pure."""
