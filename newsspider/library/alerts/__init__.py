"""Channels, and what is to be told on each."""
