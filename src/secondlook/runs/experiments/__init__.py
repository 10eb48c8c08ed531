"""Experiments: planned by a study, run by its notebook, and recorded one at a time."""
