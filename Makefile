PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# Tests run side by side, so each gets one thread.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(<D)/bin/pytest --numprocesses auto --dist loadfile

.PHONY: demo app test test-slow test-oldest lint docs pictures bench

demo: .venv/with-core
	$(BIN)/askcause demo

app: .venv/with-app
	$(BIN)/askcause open $(DATA)

test: .venv/with-test
	$(PYTEST)

test-slow: .venv/with-test
	$(PYTEST) -m slow

test-oldest: .venv-oldest/with-test
	$(PYTEST)

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/with-docs
	$(BIN)/mkdocs build
	@echo "To read and search it: $(BIN)/mkdocs serve"

pictures: .venv/with-test
	$(BIN)/python docs/tools/examples.py

bench: .venv-bench/with-bench
	.venv-bench/bin/python benchmarks/run.py $(BENCH)

# The peers hold some packages back, so they get an environment of their own.
.venv-bench/with-bench: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --editable ".[bench]"
	touch $@

# Each dependency at the lowest version that pyproject.toml allows, which pip cannot choose. Use Python 3.11.
.venv-oldest/with-test: pyproject.toml
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet uv
	.venv-oldest/bin/uv pip install --quiet --python .venv-oldest --resolution lowest-direct --editable ".[test]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

# An extra of pyproject.toml, such as .venv/with-spark.
.venv/with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $@
