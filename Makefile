PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test test-slow lint bench

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements-dev.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/python -m tests.demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

test-slow: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m slow

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks
