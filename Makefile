# Each target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint bench reports pango

demo: .venv/.core pango  ## Audit the example, into audit-demo/flights/reports
	$(BIN)/audit demo

test: .venv/.dev pango
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench pango  ## ROWS=... runs only those rows
	$(BIN)/python -m benchmarks $(ROWS)

reports: .venv/.core pango  ## Renew reports/; its pictures need pdftoppm
	$(BIN)/python scripts/renew_reports.py

pango: .venv/.core
	@$(BIN)/python scripts/ensure_pango.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	@touch $@ .venv/.core

# dalex declares an upper bound on pandas that it does not need.
.venv/.bench: .venv/.dev
	$(BIN)/python -m pip install -q -e '.[dev,bench]'
	$(BIN)/python -m pip install -q --no-deps dalex
	@touch $@
