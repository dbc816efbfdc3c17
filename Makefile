# The first of these that is Python 3.11 to 3.13. Set PYTHON to choose another.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
# Tests often wait for a server, so three at a time suit even two cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=3 --dist=worksteal

.PHONY: demo test test-servers check setup

demo: setup
	exec $(BIN)/shortmark demo

test: setup
	$(PYTEST)

# The same on PostgreSQL and Redis, which must be installed. The tests start their own.
test-servers: setup
	$(PYTEST) --servers

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed
	$(BIN)/shortmark prepare

.venv/installed: pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "Shortmark needs Python 3.11, 3.12 or 3.13." >&2; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	sh scripts/install_cpu_torch.sh $(BIN)/python
	$(PIP) install --constraint constraints.txt --editable '.[dev]'
	touch $@
