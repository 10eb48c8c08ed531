name: Test, build and publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: book

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # macOS and Windows are untested: the tests have so far been run on Linux only.
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: pip install uv
      - run: uv pip install --system --no-cache --constraint constraints.txt --editable ".[test]"
      - run: secondlook verify
      - run: pytest --numprocesses 2 --dist loadgroup
        env:
          OMP_NUM_THREADS: 1

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    env:
      CACHED: |
        ~/.cache/secondlook
        ~/.cache/huggingface
      # A saved cache cannot be added to, so each run saves a new one and starts from the newest.
      CACHE_KEY: book-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.CACHED }}
          key: ${{ env.CACHE_KEY }}
          restore-keys: book-
      - run: pip install --no-cache-dir --constraint constraints.txt .
      - run: secondlook book --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      # This fails, and publishes nothing, if a download failed and stand-ins took its place.
      - run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          secondlook publish
      # Also after a failure, so that one failed host does not discard the other downloads.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.CACHED }}
          key: ${{ env.CACHE_KEY }}
