"""A reader's own idea against a paper's method: `secondlook try`."""
