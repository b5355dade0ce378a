PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install demo test lint lock

install: $(READY)

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/elecbert demo --out runs/demo --overwrite

test: $(READY)
	$(BIN)/pytest --quiet --numprocesses 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins what .venv holds now. Which build of torch suits a machine, and so which CUDA libraries, is left to pip.
lock:
	{ echo '# Made by `make lock`; used as pip constraints.'; \
	  $(BIN)/pip freeze --exclude-editable | sed -E 's/\+[a-z0-9]+$$//' | grep -vE '^(nvidia-|cuda-|triton)'; } > requirements.lock
