"""The keys of the built-in recipes as keyword arguments, for editors and type checkers."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from elecbert.common.config import Decision, Language, Precision, Rebalance, Step
from elecbert.common.files import PathLike
from elecbert.models.classifier import ModelLike
from elecbert.models.options import Device


class RecipeSettings(TypedDict, total=False):
    family: str
    seed: int
    device: Device
    labeler: ModelLike
    task: Literal["sentiment", "stance", "emotions"]
    label_columns: str | Sequence[str]
    limit: int
    exact: bool
    people_weight: float
    targets: bool
    drop_copies: bool
    validation_share: float
    hidden_share: float
    rebalance: Rebalance
    decision: Decision
    prepare: str | Sequence[Step]
    languages: str | Sequence[Language]
    keep_negations: bool
    lexicon: PathLike

    # Neural families
    model: PathLike
    frozen_layers: int
    mlm_steps: int
    unpadded: bool
    compile: bool
    lora_rank: int
    lora_learning_rate: float
    max_length: int
    batch_size: int
    gradient_accumulation: int
    learning_rate: float
    head_learning_rate: float
    schedule: Literal["linear", "constant"]
    warmup: float
    weight_decay: float
    epochs: int
    max_steps: int
    cpu_max_steps: int
    patience: int
    augment: bool
    precision: Precision
    training_arguments: str | Mapping[str, Any]

    # Classical families
    word_ngrams: int
    character_ngrams: int
    min_posts: int
    alpha: float
    self_training: bool
    search: bool
