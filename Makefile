# The first of these that is Python 3.11 to 3.13. Set PYTHON to choose another.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
# Python compiles each module when it is first used, and most never are.
INSTALL := $(BIN)/python -m pip --disable-pip-version-check install --no-compile \
	--constraint constraints.txt --editable
# Container images often set this, and every process of every test would then compile them again.
unexport PYTHONDONTWRITEBYTECODE
# Tests often wait for a server, so three at a time suit even two cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=3 --dist=worksteal

.PHONY: demo test test-long test-servers test-llama check setup

# Installs only what running needs.
demo: .venv/running
	$(BIN)/shortmark prepare
	exec $(BIN)/shortmark demo

test: setup
	$(PYTEST) -m "not long"

test-long: setup
	$(PYTEST) -m long

# Both on PostgreSQL and Redis, which must be installed. The tests start their own.
test-servers: setup
	$(PYTEST) --servers

# The second reader against a real llama.cpp, whose llama-server must be on the path.
test-llama: setup
	$(BIN)/python -m pytest --llama tests/second_reader/test_llama.py

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/developing
	$(BIN)/shortmark prepare --multilingual

.venv/running: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/developing: pyproject.toml constraints.txt | $(BIN)/pip
	sh scripts/install_cpu_torch.sh $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/running

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Shortmark needs Python 3.11, 3.12 or 3.13." >&2; exit 2; }
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv
