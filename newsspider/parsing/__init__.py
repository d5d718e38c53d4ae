"""From a response to a story and its links. Pure."""
