"""Finding, downloading and reading images."""
