"""Pagers: the further pages of a story, and of a list."""

from newsspider.page.paging.lists import ListPaging, list_paging
from newsspider.page.paging.stories import StoryPaging, may_be_further_page, story_paging

__all__ = ["ListPaging", "StoryPaging", "list_paging", "may_be_further_page", "story_paging"]
