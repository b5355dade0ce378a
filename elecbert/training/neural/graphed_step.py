"""A training step's forward and backward passes as one CUDA graph, in bf16 with fp32 master weights.

At the paper's batch size, a step is hundreds of short kernels, which Python launches one by one. A graph launches them
all at once. It leaves the gradients where the Trainer's optimiser expects them.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn

from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.half import HalfCopy, half_layers
from elecbert.models.transformer.layers import Layer, compiled
from elecbert.training.neural.collation import Mixer, soft_cross_entropy
from elecbert.training.neural.cuda_graphs import CudaGraphs, Inputs
from elecbert.training.neural.weight_gradients import WeightGradients


class GraphedStep:
    def __init__(self, encoder: Encoder, largest: Inputs, *, compile: bool) -> None:
        """`encoder` is on its GPU, and no batch will be larger than `largest`."""
        # Other parameters on the same memory. DDP has tied the model's own to a stream that cannot be captured.
        aliases = {id(own): nn.Parameter(own.detach(), own.requires_grad) for own in encoder.parameters()}
        model, layers = copy.deepcopy(encoder.model, dict(aliases)), half_layers(encoder.model, torch.bfloat16)
        masters = dict(_copied_parameters(layers))
        self._copies = [part for one, owns in masters.items() for part in one.detach().chunk(len(owns))]
        self._masters = [own for owns in masters.values() for own in owns]
        is_copied = set(self._masters)
        masters |= {aliases[id(own)]: [own] for own in encoder.parameters() if own not in is_copied}
        masters = {one: owns for one, owns in masters.items() if one.requires_grad}

        # In one buffer, the gradients take one kernel to clip and one message to add up over processes.
        sizes = [-(-one.numel() // 64) * 64 for one in masters]  # each is aligned
        self.gradients = torch.zeros(sum(sizes), device=encoder.model.device)
        slots = zip(masters, self.gradients.split(sizes), strict=True)
        self._slots = {one: slot[: one.numel()].view(one.shape) for one, slot in slots}
        self._own_slots = [
            pair for one, owns in masters.items() for pair in zip(owns, self._slots[one].chunk(len(owns)), strict=True)
        ]
        self._accumulated: Tensor | None = None

        self._weight_gradients = WeightGradients(self._slots)
        layers = self._weight_gradients.of(layers, shares_projections=model.config.model_type == "deberta-v2")
        working = Encoder(model, encoder.tokenizer).with_layers(compiled(layers) if compile else layers)
        self._mixer = Mixer(working).train()
        largest = {name: value.to(model.device) for name, value in largest.items()}
        self._graphs = CudaGraphs(self._forward_and_backward, _with_count(largest, largest["labels"].new_ones(())))

    def __call__(self, batch: Inputs, examples: Tensor, *, is_last: bool) -> Tensor:
        """This batch's part of the loss of a step of so many `examples`. The step's last sets the gradients."""
        loss = self._graphs(_with_count(batch, examples)).clone()
        if self._accumulated is not None:
            self.gradients += self._accumulated
        self._accumulated = None if is_last else self.gradients.clone()
        if is_last:
            if distributed.is_initialized():
                distributed.all_reduce(self.gradients)
            for parameter, slot in self._own_slots:
                parameter.grad = slot
        return loss

    def clip(self, max_norm: float) -> Tensor:
        norm = torch.linalg.vector_norm(self.gradients)
        torch._foreach_mul_([self.gradients], (max_norm / (norm + 1e-6)).clamp(max=1))
        return norm

    def _forward_and_backward(self, batch: Inputs) -> Tensor:
        with torch.no_grad():
            torch._foreach_copy_(self._copies, self._masters)
        outputs = self._mixer(**{name: value for name, value in batch.items() if name != "examples"})
        loss = soft_cross_entropy(outputs, None, batch["examples"])
        gradients = torch.autograd.grad(loss, list(self._slots), allow_unused=True)
        for dtype in (torch.float32, torch.bfloat16):  # a list of one type is copied by one kernel
            pairs = zip(self._slots.values(), gradients, strict=True)
            if alike := [(slot, one) for slot, one in pairs if one is not None and one.dtype == dtype]:
                torch._foreach_copy_(*zip(*alike, strict=True))
        self._weight_gradients.wait()
        return loss.detach()


def _with_count(batch: Inputs, examples: Tensor) -> Inputs:
    return {name: value for name, value in batch.items() if name != "labels"} | {"examples": examples}


def _copied_parameters(layers: Sequence[Layer]) -> Iterator[tuple[Tensor, list[Any]]]:
    for module in (part for layer in layers for part in layer if isinstance(part, HalfCopy)):
        yield module.weight, [original.weight for original in module.originals]
        yield module.bias, [original.bias for original in module.originals]
