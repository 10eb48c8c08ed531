"""Finding, downloading and reading images and their labels."""
