"""Fields that a user has mended by a click: trying one, keeping it, and reading stories by it."""
