"""Twins, splits, metrics with intervals, and verdicts on claims."""
