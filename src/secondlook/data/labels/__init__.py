"""What folders and tables say about each image: its class, its side of a split, its patient."""
