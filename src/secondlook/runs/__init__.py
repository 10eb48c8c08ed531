"""Running a notebook: its settings, papermill, the run folder, and sweeps."""
