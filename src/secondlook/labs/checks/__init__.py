"""A module for each lab. Its `EXERCISES` each test the student's function of the same name.

Students can read these, so they hold no solution. Small worked cases come first, to give hints.
Seeded, lopsided cases follow, which are judged by a property or by a library.
"""

LABS = ("bsif", "clahe", "attention", "codebook", "leak")
