"""One run for each combination of some parameters, here or on a cluster."""
