PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

NOTEBOOKS := $(if $(NAME),notebooks/$(NAME).ipynb,$(wildcard notebooks/*.ipynb))
EXPERIMENTS := $(wildcard $(if $(NAME),experiments/*/$(NAME).py,experiments/knn/*.py experiments/tsne/*.py))

.PHONY: book test lint browser-test download-test notebooks results bench extras lab $(NOTEBOOKS) $(EXPERIMENTS)

book: $(READY)
	$(BIN)/jupyter-book build . -W --keep-going --all

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

browser-test: $(READY)
	$(BIN)/pytest -o addopts= tests/browser

download-test: $(READY)
	$(BIN)/pytest -o addopts= tests/download

notebooks: $(NOTEBOOKS)
	$(BIN)/python book/copy_figures.py

$(NOTEBOOKS): $(READY)
	$(BIN)/jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False \
		--CoalesceStreamsPreprocessor.enabled=True $@

results: $(EXPERIMENTS)
	$(if $(EXPERIMENTS),,$(error There is no experiment $(NAME)))

$(EXPERIMENTS): extras
	$(BIN)/python $@

bench: extras
	set -e; for script in experiments/benchmarks/*.py; do $(BIN)/python $$script; done

extras: $(READY)
	$(BIN)/python -m pip install --quiet -c requirements.txt -r requirements-experiments.txt

# From the root, since JupyterLab follows no link that leaves its folder.
lab: $(READY)
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks $(OPTIONS)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
