"""Copies of an image, as data augmentation makes them, found from the pixels alone.

features     reads each image once, and keeps its picture, signature and keypoints
signatures   finds whole copies quickly; this is all of an exact search
candidates   lets keypoints vote for the pairs that are worth a closer look
alignment    lines a pair up
comparison   decides whether their fine detail is the same
conflicts    finds where they show different things, as on a shared background
grouping     joins pairs into groups
search       runs these steps in turn
"""

from secondlook.evaluation.copies.lining_up import line_up
from secondlook.evaluation.copies.search import Copies, find_copies

__all__ = ["Copies", "find_copies", "line_up"]
