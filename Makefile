PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := analysis cli common ingest interventions lens models queries reports warehouse

.PHONY: demo test lint typing-links wheel-check

demo: $(VENV)/.installed
	$(BIN)/icadb demo

test: $(VENV)/.installed
	$(BIN)/pytest

lint: $(VENV)/.installed typing-links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# mypy and editors do not follow setuptools' package-dir, so give them the installed layout.
typing-links:
	mkdir -p build/typing/icadb
	for package in $(PACKAGES); do ln -sfn ../../../$$package build/typing/icadb/$$package; done
	ln -sf ../../../public/__init__.py build/typing/icadb/__init__.py

wheel-check: $(VENV)/.installed
	bash .ci/check-wheel $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
