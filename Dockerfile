# For a GPU box. PyTorch's wheels bring their own CUDA libraries, so the host needs only a driver and the
# NVIDIA Container Toolkit. docs/how-to/machines.md shows how to run it.
FROM python:3.14-slim

ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1

# Triton, which some of PyTorch's GPU kernels go through, needs a C compiler at run time.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*

# torch has a layer to itself: it is most of the image, and rarely changes.
# cu132 needs driver 580 and a Turing card or newer; cu126 takes older ones; cpu takes no CUDA libraries.
ARG TORCH=cu132
WORKDIR /opt/elecbert
COPY requirements.lock elecbert/models/transformer/nvidia.py ./
RUN sed --in-place "s/^torch==.*/torch==$(python -I nvidia.py "${TORCH}")/" requirements.lock \
    && pip install --constraint requirements.lock --no-deps --index-url "https://download.pytorch.org/whl/${TORCH}" torch \
    && pip install --constraint requirements.lock torch

COPY pyproject.toml README.md LICENSE ./
COPY elecbert elecbert
COPY configs configs
COPY scripts scripts
RUN pip install --constraint requirements.lock '.[peft]'

RUN useradd --create-home --uid 1000 elecbert && install --directory --owner elecbert /workspace
USER elecbert
WORKDIR /workspace
ENV HF_HOME=/workspace/.cache/huggingface XDG_DATA_HOME=/workspace/.local/share USER=elecbert

CMD ["elecbert", "--help"]
