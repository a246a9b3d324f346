PYTHON ?= python3
# Real captions and labels, for `make bench` and `make parser`. docs/benchmarks.md gives its layout.
SHARED ?= ../shared

BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
MODELS := build/models

.PHONY: demo datasets test lint docs demo-train bench parser

demo: .venv/core
	$(BIN)/adverb-mining build sample --out out/

datasets: .venv/core
	$(BIN)/adverb-mining build vatex msr-vtt activitynet --out out/

test: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/python -m tools.api_reference

demo-train: .venv/dev
	$(BIN)/python benchmarks/demo_train.py build/demo-train

bench: .venv/dev $(MODELS)/en_core_web_sm
	PYTHONPATH=$(MODELS) $(BIN)/python benchmarks/mining.py $(SHARED) --models en_core_web_sm

# The teacher needs older libraries than the rest, so it has an environment of its own.
parser: .venv-teacher/ready $(MODELS)/en_core_web_trf
	.venv-teacher/bin/python benchmarks/captions.py $(SHARED)/data build/captions.csv
	PYTHONPATH=$(MODELS) .venv-teacher/bin/python -m tools.distil build/captions.csv \
		--exclude $(SHARED)/gold/dev.csv

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	touch $@ .venv/core

.venv-teacher/ready:
	$(PYTHON) -m venv .venv-teacher
	.venv-teacher/bin/pip install --quiet --editable . torch==2.13.0 spacy-curated-transformers==0.3.1 srsly==2.5.1
	touch $@

# spaCy's own pipelines are not pip packages. micromamba gets them if it is there, and else spaCy does.
$(MODELS)/%: | .venv/core
	mkdir -p $(MODELS)
	if command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix $(CURDIR)/build/$* --channel conda-forge --no-deps spacy-model-$* \
		&& mv build/$*/$** $(MODELS); \
	else $(BIN)/python -m spacy download $* --target $(MODELS) --no-deps; fi
