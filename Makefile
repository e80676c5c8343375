PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
EXTENSION := clients/vscode
EDITORS := build/editors

.PHONY: install docs demo test lint vsix lint-vscode editors editor-tools test-editors

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

docs: install
	$(BIN)/python -m tests.docs.diagnostics_page
	$(BIN)/python -m tests.docs.settings_schema
	$(BIN)/python -m tests.editors.typing_table

# Works on a copy, so that the example stays broken.
demo: install
	rm -rf build/demo && mkdir -p build && cp -R examples/bridge-broken build/demo
	$(BIN)/obligato check build/demo || test $$? -eq 1
	$(BIN)/obligato fix --write build/demo

test: install
	$(BIN)/python -m pytest -n 2

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	$(BIN)/python .ci/import_circles.py

$(EXTENSION)/node_modules/installed: $(EXTENSION)/package.json
	cd $(EXTENSION) && npm install --ignore-scripts --loglevel error
	touch $@

lint-vscode: $(EXTENSION)/node_modules/installed
	cd $(EXTENSION) && npm run --silent lint

vsix: install $(EXTENSION)/node_modules/installed
	rm -rf $(EXTENSION)/dist && mkdir -p build
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(EXTENSION)/dist .
	cp schemas/obligato.schema.json $(EXTENSION)/dist
	cd $(EXTENSION) && npm run --silent build && npm run --silent package -- --out ../../build/obligato.vsix

editors:
	.ci/install-editors $(EDITORS)

editor-tools: editors lint-vscode vsix

test-editors: editor-tools
	PATH="$$PATH:$(abspath $(EDITORS))/bin" $(BIN)/python -m pytest -n 2 --dist loadgroup tests/editors
