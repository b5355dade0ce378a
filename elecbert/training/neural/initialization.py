"""Getting a pretrained encoder, or a new network, ready to learn our classes."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import ArrayLike
from torch import nn

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import NEUTRAL, POLARITY, class_named
from elecbert.data.parsing.strings import name_key
from elecbert.models.networks.architectures import Network, NetworkConfig, word_tokenizer
from elecbert.models.questions import entailment_index, first_question
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import best_device
from elecbert.text.contacts import without_contacts
from elecbert.text.preparation import Preparation
from elecbert.training.data.rows import TrainingData
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.sections import NetworkRecipe, TransformerRecipe

# Entailment models are overconfident, and a head that starts out so spends its first steps unlearning that.
_ENTAILMENT_SCALE = 0.2
_HANDLE = re.compile(r"(?:@|\bRT (?=\w+:))(\w+)")


def load_pretrained(
    recipe: TransformerRecipe, classes: Sequence[str], *, reads_target: bool, biases: ArrayLike = 0
) -> Encoder:
    """A new head starts at `biases`."""
    device = best_device(recipe.device).type
    unpadded = False if recipe.needs_stock_pass else recipe.compile or recipe.unpadded
    encoder = Encoder.load(recipe.model, unpadded=unpadded, needs_head=False, device=device)
    if device == "mps":  # where no gradient flows, as in a frozen layer, its fused attention refuses dropout
        encoder.model.set_attn_implementation("eager")
    config = encoder.model.config
    if recipe.compile and not encoder.unpadded:
        raise ElecbertError(
            Message("{} needs the unpadded pass, which a {} model does not have.", Option("compile"), config.model_type)
        )
    encoder.question = (encoder.question or first_question(config.id2label, classes)) if reads_target else None
    theirs = [str(label) for _, label in sorted(config.id2label.items())]
    if recipe.task == "emotions" or not set(classes) <= set(POLARITY):
        sides, is_ours = [NEUTRAL] * len(classes), theirs == list(classes)
    else:
        sides = [POLARITY[name] for name in classes]
        is_ours = [POLARITY.get(class_named(label) or "") for label in theirs] == sides
    if not is_ours:  # their head would start out confidently wrong
        _replace_head(encoder, sides, biases)
    config.update(_naming(classes, recipe))
    if recipe.frozen_layers is not None:
        _freeze(encoder, recipe.frozen_layers)
    return encoder


def new_network(recipe: NetworkRecipe, data: TrainingData, preparation: Preparation) -> Encoder:
    # The vocabulary is published. Contacts go first, since preparation may leave a handle looking like a word.
    prepared = preparation(map(without_contacts, data.train.texts.to_pylist()))
    texts = map(" ".join, zip(prepared, data.train.targets.to_pylist(), strict=True))
    handles = _handles(data.train.texts.to_pylist(), data.train.targets.to_pylist(), recipe.languages)
    kept = (" ".join(word for word in text.split() if name_key(word) not in handles) for text in texts)
    tokenizer = word_tokenizer(kept, data.train.groups.tolist(), recipe.min_posts)
    encoder = Encoder(Network(NetworkConfig(recipe.family, len(tokenizer), **_naming(data.classes, recipe))), tokenizer)
    encoder.question = "{target}" if data.reads_target else None
    return encoder


def _handles(texts: list[str], targets: list[str], languages: Sequence[str]) -> set[str]:
    """Some collectors drop the @, so a word that is a handle anywhere is one everywhere, unless it is also a word."""
    import simplemma

    found = {name_key(handle) for text in texts for handle in _HANDLE.findall(text)}
    found -= {name_key(word) for target in set(targets) for word in target.split()}
    return {key for key in found if key and not simplemma.is_known(key, lang=tuple(languages) or "en")}


def _naming(classes: Sequence[str], recipe: Recipe) -> dict[str, Any]:
    return {
        "id2label": dict(enumerate(classes)),
        "label2id": {label: index for index, label in enumerate(classes)},
        "problem_type": f"{'multi' if recipe.task == 'emotions' else 'single'}_label_classification",
    }


@torch.no_grad()
def _replace_head(encoder: Encoder, sides: list[int], biases: ArrayLike) -> None:
    head, config = encoder.output_layer(), encoder.model.config
    weight = torch.empty(len(sides), head.in_features).normal_(std=getattr(config, "initializer_range", 0.02))
    entailed = entailment_index(config.id2label)
    if entailed is not None and encoder.question:
        # The question says that the post is for its target. Entailment then points to "for", and away from "against".
        toward_entailment = (head.weight[entailed] - head.weight.mean(0)) * _ENTAILMENT_SCALE
        weight = torch.outer(torch.tensor(sides, dtype=weight.dtype) - NEUTRAL, toward_entailment)
    head.weight, head.out_features = nn.Parameter(weight), len(sides)
    head.bias = nn.Parameter(torch.zeros(len(sides)) + torch.tensor(biases, dtype=weight.dtype))


def _freeze(encoder: Encoder, layers: int) -> None:
    """With nothing below them left to learn, the backward pass stops at the lowest layer that does."""
    base = encoder.model.base_model
    blocks = max((module for module in base.modules() if isinstance(module, nn.ModuleList)), key=len)
    if layers >= len(blocks):
        raise ElecbertError(
            Message(
                "{} must be under {}, the number of layers that the model has.", Option("frozen_layers"), len(blocks)
            )
        )
    base.requires_grad_(False)
    for module in filter(None, (*blocks[layers:], getattr(base, "pooler", None))):
        module.requires_grad_(True)
