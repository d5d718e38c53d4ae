"""Text, for itself: folding, the topic language, index keys, messages. Pure."""
