PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# The build of torch: cpu, cu126 or cu130, whichever suits this machine. Empty leaves it to pip.
TORCH ?= $(shell $(PYTHON) -I elecbert/models/transformer/nvidia.py)
TORCH_INDEX ?= https://download.pytorch.org/whl

.PHONY: install demo test lint lock

install: $(READY)

# Where PyTorch's index is out of reach, pip takes torch from its usual one.
$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(if $(TORCH),$(BIN)/pip install --quiet --constraint requirements.lock --no-deps --retries 1 \
	  --find-links $(TORCH_INDEX)/$(TORCH)/torch/ torch)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q elecbert  # pip leaves that out of an editable install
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

# Pins what .venv holds now. Which build of torch suits a machine, and so which CUDA libraries, is left open.
lock:
	{ echo '# Made by `make lock`; used as pip constraints.'; \
	  $(BIN)/pip freeze --exclude-editable | sed -E 's/\+[a-z0-9]+$$//' | grep -vE '^(nvidia-|cuda-|triton)'; } > requirements.lock
