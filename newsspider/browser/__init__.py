"""Rendering in a real browser. Only `chromium` imports Playwright, and is loaded when first needed."""
