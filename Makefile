# Each target sets up all that it needs. Only Python 3.11 or later is assumed.
PYTHON ?= python3
# A subject or one benchmark, with any arguments. `make benchmark BENCHMARK=` lists them.
BENCHMARK ?= speed
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: demo serve test check benchmark lock

demo: .venv/installed
	$(BIN)/hustings demo

serve: .venv/installed
	$(BIN)/hustings serve

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	folder=$$(mktemp -d) && export HUSTINGS_DATABASE_URL=sqlite:///$$folder/check.db \
		&& $(BIN)/alembic upgrade head && $(BIN)/alembic check && rm -r $$folder

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(BENCHMARK)

lock: | $(BIN)/python
	$(INSTALL) uv
	$(LOCK) --output-file requirements.lock
	$(LOCK) --extra embeddings --group dev --constraints requirements.lock --output-file requirements-dev.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --requirement requirements.lock --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements-dev.lock | $(BIN)/python
	$(INSTALL) --requirement requirements-dev.lock --editable .
	touch $@
