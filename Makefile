# Each target sets up what it needs in .venv. Pass options as in: make run ARGS="--port 8080"
PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
INSTALL := @echo "Installing in .venv, which takes a minute or two." && \
	$(BIN)/python -m pip install --quiet --no-compile --constraint requirements.lock --editable
SOURCES := pyproject.toml setup.py requirements.lock \
	$(shell find models_core -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')

.PHONY: run demo test lint docs lock dist check-install chromium

run: .venv/readgauge
	$(BIN)/readgauge serve $(ARGS)

demo: .venv/readgauge
	$(BIN)/readgauge demo $(ARGS)

test: .venv/test chromium
	$(BIN)/python -m pytest --numprocesses $(JOBS) --dist loadfile $(ARGS)

lint: .venv/dev tracker_js/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile
	cd tracker_js && npm run check

# Writes docs/settings.md, commands.md and routes.md from the code.
docs: .venv/test
	$(BIN)/python -m tests.shipping.reference

# Moves every pinned version to the newest.
lock: .venv/dev
	$(BIN)/uv pip compile pyproject.toml --extra dev --upgrade --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

dist: .venv/dev
	$(BIN)/uv build --python $(BIN)/python

check-install: .venv/dev
	$(BIN)/python -m pytest tests/shipping/check_installs.py $(ARGS)

chromium: .venv/test
	@sh tests/install_chromium.sh $(BIN)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Readgauge needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Each of these files marks an install, which holds the ones before it.
.venv/readgauge: $(SOURCES) | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/test: $(SOURCES) | $(BIN)/pip
	$(INSTALL) ".[test]"
	@touch .venv/readgauge $@

.venv/dev: $(SOURCES) | $(BIN)/pip
	$(INSTALL) ".[dev]"
	@touch .venv/readgauge .venv/test $@

tracker_js/node_modules: tracker_js/package-lock.json
	cd tracker_js && npm ci
	@touch $@
