PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
READY := .venv/.ready

.PHONY: book test lab bench

book: $(READY)
	$(BIN)/secondlook book --profile $(PROFILE)

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

lab: $(READY)
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab notebooks

bench: $(READY)
	$(BIN)/python benchmarks/bsif.py

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[lab,test]'
	touch $@
