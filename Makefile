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
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lab: $(READY)
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab notebooks

bench: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --upgrade --target .venv/realesrgan \
		realesrgan==0.3.0 basicsr==1.4.2
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/copies.py

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[lab,test]'
	touch $@
