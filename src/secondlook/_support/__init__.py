"""Plumbing that every layer uses: the cache, files and progress bars."""
