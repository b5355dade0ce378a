"""Getting a pretrained encoder ready to learn our classes."""

from collections.abc import Sequence

import torch
from torch import nn

from elecbert.classes import NEUTRAL, POLARITY, class_named
from elecbert.config import Recipe
from elecbert.errors import ElecbertError
from elecbert.models.encoder import Encoder
from elecbert.models.questions import entailment_index, first_question
from elecbert.models.unpadded import blocks_of

# Entailment models are overconfident, and a head that starts out so spends its first steps unlearning that.
_ENTAILMENT_SCALE = 0.2


def load_student(recipe: Recipe, classes: Sequence[str], *, reads_target: bool) -> Encoder:
    encoder = Encoder.load(recipe.model, unpadded=recipe.unpadded, needs_head=False)
    config = encoder.model.config
    encoder.question = (encoder.question or first_question(config.id2label, classes)) if reads_target else None
    sides = [POLARITY[name] for name in classes]
    their_sides = [POLARITY.get(class_named(str(label)) or "") for _, label in sorted(config.id2label.items())]
    if their_sides != sides:  # their head would start out confidently wrong
        _replace_head(encoder, sides)
    config.id2label = dict(enumerate(classes))
    config.label2id = {label: index for index, label in enumerate(classes)}
    config.problem_type = "single_label_classification"
    if recipe.frozen_layers is not None:
        _freeze(encoder, recipe.frozen_layers)
    return encoder


@torch.no_grad()
def _replace_head(encoder: Encoder, sides: list[int]) -> None:
    head, config = encoder.output_layer(), encoder.model.config
    weight = torch.empty(len(sides), head.in_features).normal_(std=getattr(config, "initializer_range", 0.02))
    entailed = entailment_index(config.id2label)
    if entailed is not None and encoder.question:
        # The question says that the post is for its target. Entailment then points to "for", and away from "against".
        toward_entailment = (head.weight[entailed] - head.weight.mean(0)) * _ENTAILMENT_SCALE
        weight = torch.outer(torch.tensor(sides, dtype=weight.dtype) - NEUTRAL, toward_entailment)
    head.weight, head.bias, head.out_features = nn.Parameter(weight), nn.Parameter(torch.zeros(len(sides))), len(sides)


def _freeze(encoder: Encoder, layers: int) -> None:
    """With nothing below them left to learn, the backward pass stops at the lowest layer that does."""
    base, blocks = encoder.model.base_model, blocks_of(encoder.model)
    if layers >= len(blocks):
        raise ElecbertError(f"--frozen-layers must be under {len(blocks)}, the number of layers that the model has.")
    base.requires_grad_(False)
    for module in filter(None, (*blocks[layers:], getattr(base, "pooler", None))):
        module.requires_grad_(True)
