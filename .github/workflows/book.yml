name: Build and publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency: book

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/secondlook
            ~/.cache/huggingface
            ~/.cache/kagglehub
          key: book-${{ hashFiles('src/**', 'constraints.txt') }}
          restore-keys: book-
      - run: pip install --no-cache-dir --constraint constraints.txt .
      - run: secondlook book --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      # This fails, and publishes nothing, if a download failed and stand-ins took its place.
      - run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          secondlook publish
