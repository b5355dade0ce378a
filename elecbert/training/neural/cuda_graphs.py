"""A function of tensors, captured as a CUDA graph for each shape of its inputs and from then on replayed."""

import gc
from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from elecbert.common.process_settings import swapped

type Inputs = Mapping[str, Tensor]


class _Capture(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Inputs
    output: Tensor


class CudaGraphs:
    """The graphs share their memory, which is least if the `largest` inputs are captured first.

    `function` is also run once before each capture, so running it twice must do no more than running it once.
    """

    def __init__(self, function: Callable[[Inputs], Tensor], largest: Inputs) -> None:
        self._function = function
        # Ahead of any stream that the function sends less urgent work to.
        self._stream, self._pool = torch.cuda.Stream(priority=-1), torch.cuda.graph_pool_handle()
        self._captures = {_shapes(largest): self._capture(largest)}

    def __call__(self, inputs: Inputs) -> Tensor:
        """The next call overwrites the result."""
        shapes = _shapes(inputs)
        if shapes not in self._captures:
            self._captures[shapes] = self._capture(inputs)
        capture = self._captures[shapes]
        for name, value in inputs.items():
            capture.inputs[name].copy_(value)
        capture.graph.replay()
        return capture.output

    def _capture(self, example: Inputs) -> _Capture:
        inputs, graph = {name: value.clone() for name, value in example.items()}, torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        # Kernels are loaded and compiled on first use, which a capture forbids. A resumed run meets the shapes at other
        # steps, so this must draw none of its random numbers.
        with torch.random.fork_rng([self._stream.device]), torch.cuda.stream(self._stream):
            self._function(inputs)
            self._stream.synchronize()
        # Another graph that was collected in the middle of a capture would end it.
        with (
            swapped(_set_collecting, False),
            torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"),
        ):
            return _Capture(graph, inputs, self._function(inputs))


def _set_collecting(is_on: bool) -> bool:
    was_on = gc.isenabled()
    (gc.enable if is_on else gc.disable)()
    return was_on


def _shapes(inputs: Inputs) -> tuple[torch.Size, ...]:
    return tuple(value.shape for value in inputs.values())
