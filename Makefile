# Every target sets up what it needs. Pass options to chisim with ARGS, as in ARGS="--jobs 4".
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
STUDIES := $(wildcard configs/studies/*.yaml)
REPORT := $(BIN)/chisim report --update README.md --update docs/findings.md

ifneq ($(wildcard ../shared/corpora),)
export CHISIM_MIRROR ?= $(abspath ../shared/corpora)
endif

.PHONY: demo tables studies check test test-fast lint bench install pins

demo: install
	$(BIN)/chisim run demo $(ARGS)

tables: install
	$(BIN)/chisim tables $(ARGS)
	$(REPORT)

studies: install
	$(BIN)/chisim run $(STUDIES) $(ARGS)
	$(REPORT)

check: install
	$(BIN)/chisim check $(ARGS)

test: $(VENV)/.dev
	@$(BIN)/chisim data fetch || echo "Tests that need a missing corpus will be skipped."
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

test-fast: $(VENV)/.dev
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dask,dev]"
	@touch $@

# Pin the newest versions. `make check` then tells whether they change any score.
pins:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install --quiet -e ".[dask,dev]"
	$(BIN)/pip freeze --exclude-editable > constraints.txt
