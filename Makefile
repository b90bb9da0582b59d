# Each target first makes whatever it needs, in .venv. Only Python 3.11 or later and make are assumed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: check record test test-oldest lint benchmark

check: .venv/installed
	$(BIN)/verify notes

# After a change to proofs/ or to the kernel. It keeps each recorded proof that still replays.
record: .venv/installed
	$(BIN)/python -m verify.recorder

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# The tests with each dependency at the lower bound that pyproject.toml gives it.
test-oldest:
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/pip install --quiet --editable '.[dev]' $$(sed -n 's/^    "\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml)
	.venv-oldest/bin/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/doors.py
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/grids.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/installed $@
