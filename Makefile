PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
PROFILE ?= quick
BIN := .venv/bin
READY := .venv/.ready
# Libraries are compiled as they are first imported. Unless that is kept, every start is twice as slow.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book test checks pytest lab labs bench parameters chart

book: $(READY)
	$(BIN)/secondlook book --profile $(PROFILE)

test: $(READY)
	$(MAKE) --jobs 2 checks pytest

checks: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/secondlook verify

pytest: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lab: $(READY)
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab notebooks

labs: $(READY)
	$(BIN)/secondlook labs --open

parameters: $(READY)
	$(BIN)/secondlook write-parameters

chart: $(READY)
	$(BIN)/secondlook write-chart book/_static/headlines.svg

bench: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/pip install --quiet --no-deps --upgrade --target .venv/realesrgan realesrgan==0.3.0
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/copies_accuracy.py
	$(BIN)/python benchmarks/unfamiliar.py
	$(BIN)/python benchmarks/hiding.py
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/commands.py

# Where a pinned library has no wheel, pip would report a conflict, or try to compile it.
define CHECK_PLATFORM
import platform, sys
macos = platform.mac_ver()[0]
if sys.version_info[:2] != (3, 14):
    sys.exit("Python 3.14 is needed. Install it, and name it: make PYTHON=python3.14")
if macos and platform.machine() != "arm64":
    sys.exit("PyPI has no current PyTorch for Intel Macs. Use conda or Colab: see book/install.md. "
             "On Apple silicon, install a Python built for arm64.")
if macos and int(macos.split(".")[0]) < 14:
    sys.exit("The pinned PyTorch needs macOS 14. Update macOS, or use conda or pip: "
             "see book/install.md.")
endef
export CHECK_PLATFORM

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c "$$CHECK_PLATFORM"
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --no-compile --constraint constraints.txt --editable '.[lab,test]'
	@# JupyterLab brings this and does not need it. It adds a second to the start of every notebook.
	$(BIN)/pip uninstall --quiet --yes rfc3987-syntax
	touch $@
