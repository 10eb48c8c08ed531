"""Sending a secret image that no model has seen: compress it, protect it, and embed it.

People keep the images that this writes, so later versions must still read them.
"""
