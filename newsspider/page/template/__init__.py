"""A site's template: what repeats over its different stories, and so belongs to none of them."""

from newsspider.page.template.marks import Outline, Template

__all__ = ["Outline", "Template"]
