PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-newest lint model install

demo: install
	$(BIN)/robot-vision demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto

# The newest Python at hand with OpenCV 5, from a wheel, on the tests that touch either.
NEWEST_PYTHON ?= $(shell PYENV_VERSION=3.13 python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null || echo $(PYTHON))
test-newest:
	$(NEWEST_PYTHON) -m venv .venv-newest
	.venv-newest/bin/pip install --quiet . 'opencv-python-headless>=5' pytest hypothesis
	cd tests && ../.venv-newest/bin/pytest -o pythonpath= -p no:cacheprovider installed

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: install
	$(BIN)/python -m robot_vision.training.bundled $(or $(DATA),$(error name the data folder: make model DATA=PATH))

install: $(VENV)/.installed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/pip install --quiet --no-deps picamera2  # never imported: a test checks our fake against its source
	touch $@ $(VENV)/.installed
