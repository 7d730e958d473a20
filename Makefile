# Each target sets up all that it needs. Only Python 3.11 or later is assumed.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --native-tls --python $(BIN)/python
LOCK := $(BIN)/uv pip compile --quiet --native-tls --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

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
	$(BIN)/python -m benchmarks.speed

lock: $(BIN)/uv
	$(LOCK) --output-file requirements.lock
	$(LOCK) --extra embeddings --group dev --constraints requirements.lock --output-file requirements-dev.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --requirements requirements.lock --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements-dev.lock | $(BIN)/uv
	$(INSTALL) --requirements requirements-dev.lock --editable .
	touch $@
