"""Tables, plots and diagrams. This layer only draws."""
