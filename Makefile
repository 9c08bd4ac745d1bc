VERSION := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(VERSION)),python$(VERSION),python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: book serve test install constraints

book: install
	$(BIN)/regbook build

serve: install
	$(BIN)/regbook serve

# The tests in tests/book/ read the built book, so it is built first.
test:
	@$(PYTHON) install.py --test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/regbook build
	$(BIN)/pytest -n auto

install:
	@$(PYTHON) install.py

# Requires uv. Pins the latest version of each library, the same on every platform, because there
# is one set of expected outputs.
constraints:
	uv pip compile pyproject.toml --extra test --universal --python-version $(VERSION) --upgrade \
		--only-binary :all: --fork-strategy fewest --no-annotate --no-header --quiet -o constraints.txt
