"""LoRA (Hu et al., 2021): the encoder stays frozen, and each of its dense layers learns a low-rank update."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

from elecbert.common.errors import ElecbertError
from elecbert.common.extras import from_extra
from elecbert.common.messages import Message, Option
from elecbert.models.transformer.encoder import Encoder

_ALPHA = 32  # the same at every rank, so that one learning rate suits them all


@contextmanager
def adapted(encoder: Encoder, rank: int) -> Iterator[None]:
    """Inside, the adapters and the head learn. On leaving, the adapters are merged into the model's own weights."""
    peft, model = from_extra("peft", "peft"), encoder.model
    pooler = getattr(model.base_model, "pooler", None) or nn.Identity()
    body = set(model.base_model.parameters()) - set(pooler.parameters())
    head = [parameter for parameter in model.parameters() if parameter not in body]
    layers = [
        name
        for name, layer in model.named_modules()
        if isinstance(layer, nn.Linear) and layer.weight in body and layer.weight.requires_grad
    ]
    if not layers:
        problem = "A {} model has no dense layers that {} can adapt."
        raise ElecbertError(Message(problem, model.config.model_type, Option("lora_rank")))
    adapters = peft.LoraModel(model, peft.LoraConfig(r=rank, lora_alpha=_ALPHA, target_modules=layers), "default")
    for parameter in head:
        parameter.requires_grad_(True)
    yield
    adapters.merge_and_unload()


def adapter_parameters(encoder: Encoder) -> set[nn.Parameter]:
    return {parameter for name, parameter in encoder.named_parameters() if ".lora_" in name}
