"""Scores with intervals, for predictions that any tool has made."""
