"""The story's own text and pictures."""

from newsspider.page.body.choice import Body, find_body, read_fragment
from newsspider.page.body.guide import NO_GUIDE, Guide

__all__ = ["NO_GUIDE", "Body", "Guide", "find_body", "read_fragment"]
