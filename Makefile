# Every target sets up what it needs. Pass options to chisim with ARGS, as in ARGS="--jobs 4".
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
STUDIES := $(basename $(notdir $(wildcard configs/studies/*.yaml)))
ENCODER_STUDIES := $(filter boilerplate-% encoder% guesses-% %-guesses inference-% names-% rare-% sib200-% short-%,$(STUDIES))
TOPIC_STUDIES := reuters-top10 ohsumed-all 20ng-topics
WORDS_ONLY_STUDIES := names-only-r8 names-only-banking77 short-topics
SLOW_STUDIES := $(ENCODER_STUDIES) $(filter labelling-% coverage-%,$(STUDIES)) $(TOPIC_STUDIES) few-labels chisim-text-parts chisim-svm-parts \
	20ng-all vocabulary unsupervised-readings unsupervised-seed baseline-readings reading-subject-line
REPORT := $(BIN)/chisim report $(addprefix --update ,README.md docs/findings.md docs/benchmarks.md)

# The pinned versions have no wheels for some systems. Those get the newest that have.
pip_install = $(BIN)/pip install --quiet --only-binary :all: --no-binary baycomp,strkernels -c constraints.txt -e $(1) \
	|| { echo "Installing other versions than the pinned ones."; $(BIN)/pip install --quiet --prefer-binary -e $(1); }

ifneq ($(wildcard ../shared/corpora),)
export CHISIM_MIRROR ?= $(abspath ../shared/corpora)
endif

.PHONY: demo tables benchmarks studies check check-studies spread faults test test-fast lint bench benchmark encoders install pins

demo: install
	$(BIN)/chisim run demo $(ARGS)

tables: install
	$(BIN)/chisim tables $(ARGS)
	$(REPORT)

benchmarks: install
	$(BIN)/chisim tables benchmarks $(ARGS)
	$(REPORT)

# One job for the encoder, or each worker would encode the same texts.
studies: $(VENV)/.dev
	$(BIN)/chisim run $(addprefix studies/,$(filter-out $(ENCODER_STUDIES),$(STUDIES))) $(ARGS)
	$(BIN)/chisim run $(addprefix studies/,$(ENCODER_STUDIES)) --jobs 1
	$(REPORT)

check: install
	$(BIN)/chisim check $(ARGS)

# What fits into CI's time. `chisim check --results results/studies` checks them all.
# An encoder's last bits depend on the processor, so its scores are checked by tests with some room.
check-studies: $(VENV)/.dev
	$(BIN)/chisim check --results results/studies --runs 1 $(filter-out $(SLOW_STUDIES),$(STUDIES))
	$(BIN)/chisim check --results results/studies --runs 1 --method chisim-okm $(TOPIC_STUDIES)
	$(BIN)/chisim check --results results/studies --runs 1 --method words-only $(WORDS_ONLY_STUDIES)
	$(BIN)/chisim check --results results/studies --runs 1 --method herding labelling-r8

# Measure how far recorded scores move on other processors. Without ARGS, it takes chisim's own
# text models in check-studies, so run it after those are recorded anew.
spread: $(VENV)/.dev
ifdef ARGS
	$(BIN)/python -m tests.spread $(ARGS)
else
	$(BIN)/python -m tests.spread --results results/studies --method chisim-okm $(TOPIC_STUDIES)
	$(BIN)/python -m tests.spread --results results/studies --method words-only $(WORDS_ONLY_STUDIES)
	$(BIN)/python -m tests.spread --results results/studies --method herding labelling-r8
endif

# Seed faults into a copy of the source, and count those that CI would catch.
faults: $(VENV)/.dev
	@$(BIN)/chisim data fetch
	$(BIN)/python -m tests.faults $(ARGS)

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

bench benchmark: $(VENV)/.dev
	$(BIN)/pip install --quiet -c constraints.txt -e ".[bench]"
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Download the two default encoders, so that they are there for work with CHISIM_OFFLINE=1.
encoders: install
	$(BIN)/python -c "from chisim_cli.features.encoders import choice, hub; [choice.pinned(x.name) for x in hub.DEFAULT_ENCODERS]"

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml setup.py constraints.txt $(wildcard chisim_cli/native/*.[ch])
	$(PYTHON) -m venv $(VENV)
	$(call pip_install,".[ranks]")
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(call pip_install,".[dev]")
	@touch $@

# Pin the newest versions. `make check` then tells whether they change any score.
pins:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install --quiet -e ".[dev]"
	$(BIN)/pip freeze --exclude-editable > constraints.txt
