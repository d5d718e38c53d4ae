"""Runs, their batches and their counts."""
