"""Snapshots of rankings."""
