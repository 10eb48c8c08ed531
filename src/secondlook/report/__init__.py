"""Tables, plots and the run record."""
