"""A module for each lab. Its `EXERCISES` each test the student's function of the same name.

Students can read these, so they hold worked cases and properties, and never a solution.
"""

LABS = ("bsif", "clahe", "attention", "codebook", "leak")
