PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: book test test-book lint pdf course lab benchmark seeds lock

book: $(INSTALLED)
	$(BIN)/sslgen build

test: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

# Needs Chromium on the PATH, or named by CHROMIUM.
test-book: book course
	$(BIN)/pytest -q -n 2 -m book tests/book

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

pdf course: $(INSTALLED)
	$(BIN)/sslgen $@

lab: $(INSTALLED)
	$(BIN)/pip install -q -c requirements.lock -e '.[lab]'
	$(BIN)/sslgen lab

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks

seeds: $(INSTALLED)
	for chapter in notebooks/*.py; do \
	    echo $$chapter; $(BIN)/python tools/rehearse.py $$(basename $$chapter .py) --seeds 20 || exit; \
	done

# Pins what is installed now. The local part of torch's version, such as +cpu, differs by machine.
lock: $(INSTALLED)
	$(BIN)/pip install -q -e '.[dev,lab]'
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sslgen needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements.lock -e '.[dev]'
	touch $@
