"""Text, for itself: characters, words, reprints, reasons and their translation. Pure."""
