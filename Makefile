PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed
PINS := .venv/constraints.txt
NVIDIA := $(PYTHON) -I elecbert/models/transformer/nvidia.py
# The build of torch: cpu, cu126 or cu132, whichever suits this machine. Empty takes PyPI's.
TORCH ?= $(shell $(NVIDIA))
TORCH_INDEX ?= https://download.pytorch.org/whl
export UV_COMPILE_BYTECODE ?= 1
export UV_SYSTEM_CERTS ?= 1

.PHONY: install demo test test-gpu lint lock

install: $(READY)

# pip installs torch because, where PyTorch's index is out of reach, it falls back to its usual one. uv is faster.
$(READY): .python-version pyproject.toml requirements.lock
	@$(PYTHON) --version || { echo 'Install Python $(shell cat .python-version), or name it: make PYTHON=/path/to/python'; exit 1; }
	@[ "$$($(BIN)/python --version 2>&1)" = "$$($(PYTHON) --version)" ] || rm -rf .venv  # another Python's
	$(PYTHON) -m venv .venv
	sed "s/^torch==.*/torch==$$($(NVIDIA) '$(TORCH)')/" requirements.lock > $(PINS)
	$(BIN)/pip install --quiet --constraint $(PINS) uv
	$(if $(TORCH),$(BIN)/pip install --quiet --constraint $(PINS) --no-deps --retries 1 \
	  --find-links $(TORCH_INDEX)/$(TORCH)/torch/ torch)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints $(PINS) --editable '.[dev]'
	$(BIN)/python -m compileall -q elecbert  # an editable install leaves that out
	touch $@

demo: $(READY)
	$(BIN)/elecbert demo --out runs/demo --overwrite

test: $(READY)
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal

test-gpu: $(READY)
	ELECBERT_TEST_GPU=1 $(BIN)/pytest --quiet tests/test_gpu.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Pins what .venv holds now. Which build of torch suits a machine, and so which CUDA libraries, is left open.
lock:
	{ echo '# Made by `make lock`; used as constraints.'; \
	  $(BIN)/pip freeze --exclude-editable | sed -E 's/\+[a-z0-9]+$$//' | grep -vE '^(nvidia-|cuda-|triton)'; } > requirements.lock
