"""How to train."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from elecbert.common.config import (
    CLASSICAL_FAMILIES,
    Decision,
    Family,
    Language,
    Precision,
    Rebalance,
    Settings,
    Step,
    locate,
    read_yaml,
    validate,
)
from elecbert.common.files import PathLike
from elecbert.data.classes import VALENCE

_TRANSFORMER_KEYS = {"model", "frozen_layers", "unpadded", "compile"}
_NEURAL_KEYS = {
    *("max_length", "batch_size", "gradient_accumulation", "learning_rate", "head_learning_rate", "schedule"),
    *("warmup", "weight_decay", "epochs", "max_steps", "cpu_max_steps", "patience", "augment", "precision"),
}
_CLASSICAL_KEYS = {"word_ngrams", "character_ngrams", "alpha", "self_training", "search"}


class Recipe(Settings):
    """The defaults are the ElecBERT paper's."""

    family: Family = Field(default="transformer", description="the kind of model")
    model: str = Field(default="google-bert/bert-base-uncased", description="encoder: a Hub name or a folder")
    max_length: int = Field(default=64, ge=4, description="tokens of a post that training reads")
    batch_size: int = Field(default=32, ge=1, description="posts in a batch, over all processes together")
    gradient_accumulation: int = Field(default=1, ge=1, description="batches in an optimiser step")
    learning_rate: float = Field(default=2e-5, gt=0, description="peak rate")
    head_learning_rate: float | None = Field(default=None, gt=0, description="of the last layer, if it is to differ")
    schedule: Literal["linear", "constant"] = Field(default="linear", description="linear: the rate falls to zero")
    warmup: float = Field(default=0, ge=0, lt=1, description="share of the steps over which the rate rises")
    weight_decay: float = Field(default=0, ge=0, description="AdamW weight decay")
    epochs: int = Field(default=6, ge=1, description="passes over the training rows")
    max_steps: int | None = Field(default=None, ge=1, description="stop after this many steps, if that comes first")
    cpu_max_steps: int | None = Field(
        default=None, ge=1, description="max_steps on a CPU, unless --epochs or --max-steps is given"
    )
    patience: int | None = Field(
        default=None, ge=1, description="stop after so many epochs with no better validation loss"
    )
    augment: bool = Field(default=False, description="triple the training rows by random swap and deletion")
    drop_copies: bool = Field(default=False, description="leave out retweets and repeated posts")
    rebalance: Rebalance = Field(default="smote", description="how to even out the classes of the training rows")
    validation_share: float = Field(default=0.2, gt=0, lt=1, description="share of the rows held out")
    frozen_layers: int | None = Field(
        default=None, ge=0, description="leave the embeddings and this many layers as they are"
    )
    targets: bool = Field(default=True, description="read each row's target, where its label depends on one")
    decision: Decision = Field(default="accuracy", description="the score that the model's choice of class aims at")
    labeler: str = Field(default="vader", description="who labels the posts, if they need it")
    task: Literal["sentiment", "stance", "emotions"] | None = Field(
        default=None, description="what a labeler is asked; emotions is multi-label"
    )
    label_columns: tuple[str, ...] = Field(
        default=(), description="the 0/1 columns to learn, if not emotions and candidates"
    )
    limit: int | None = Field(
        default=None, ge=1, description="distinct posts that a labeler other than VADER is asked about"
    )
    people_weight: float = Field(default=5, gt=0, description="how many labels from a model one from a person is worth")
    exact: bool = Field(default=False, description="where VADER supplies labels, use vaderSentiment's own scores")
    precision: Precision = Field(default="auto", description="auto: mixed precision on hardware that has it")
    unpadded: bool | None = Field(default=None, description="skip padding; done on a CPU, if the encoder allows it")
    compile: bool = Field(default=False, description="unpadded, in a few fixed shapes that a GPU replays as graphs")
    seed: int = Field(default=42, ge=0, lt=2**32, description="fixes the split, the rebalancing and the training")

    prepare: tuple[Step, ...] = Field(default=(), description="steps of text preparation, in order")
    languages: tuple[Language, ...] = Field(
        default=("en",), min_length=1, description="of slang, lemmas and stop words"
    )
    keep_negations: bool = Field(default=True, description="let no step drop or change a negation")
    lexicon: str | None = Field(default=None, description="a table of your own slang and its meaning")

    word_ngrams: int = Field(default=1, ge=1, le=5, description="classical: the longest run of words")
    character_ngrams: int = Field(default=0, ge=0, le=8, description="classical: the longest run of characters, or 0")
    min_posts: int = Field(default=2, ge=1, description="posts that an n-gram, or a network's word, must be in")
    alpha: float = Field(default=1, gt=0, description="classical: smoothing, or the strength of regularisation")
    self_training: bool = Field(default=False, description="classical: learn from the rows with no label too")
    hidden_share: float = Field(default=0, ge=0, lt=1, description="share of the training labels to hide")
    search: bool = Field(default=False, description="naive-bayes: compare n-grams, search for alpha, cross-validate")

    @field_validator("prepare", "languages", "label_columns", mode="before")
    @classmethod
    def _comma_separated(cls, value: Any, field: ValidationInfo) -> Any:
        items = [item for item in value.split(",") if item.strip()] if isinstance(value, str) else value
        if not isinstance(items, list | tuple):
            return items
        if field.field_name == "label_columns":  # an emotion is known by its name, in any case
            names = {str(item).strip().lower(): item for item in items}
            return [name if name in VALENCE else item for name, item in names.items()]
        return [str(item).strip().lower().replace("_", "-").replace(" ", "-") for item in items if item != "none"]

    @model_validator(mode="after")
    def _keys_suit_each_other(self) -> Self:
        is_classical = self.family in CLASSICAL_FAMILIES
        clashes = {
            "task emotions needs a neural family": self.task == "emotions" and is_classical,
            "task emotions takes rebalance weights or none": self.task == "emotions"
            and self.rebalance not in ("weights", "none"),
            "label_columns goes with task emotions": self.label_columns and self.task != "emotions",
            "self_training needs family naive-bayes or linear": self.self_training
            and self.family not in ("naive-bayes", "linear"),
            "search needs family naive-bayes": self.search and self.family != "naive-bayes",
            "compile needs family transformer, unpadded, and no gradient_accumulation": self.compile
            and (self.family != "transformer" or self.unpadded is False or self.gradient_accumulation > 1),
            "augment needs a neural family": self.augment and is_classical,
            "lexicon needs the step slang under prepare": self.lexicon and "slang" not in self.prepare,
            "character_ngrams is 0, or 2 or more": self.character_ngrams == 1,
        }
        if found := [message for message, clash in clashes.items() if clash]:
            raise ValueError("; ".join(found))
        return self

    def step_limit(self, device: str) -> int | None:
        return self.max_steps or (self.cpu_max_steps if device == "cpu" else None)

    def in_use(self) -> dict[str, Any]:
        """The keys that bear on this family, with their values as YAML would have them."""
        if self.family in CLASSICAL_FAMILIES:
            unused = _TRANSFORMER_KEYS | _NEURAL_KEYS
        else:
            unused = _CLASSICAL_KEYS | ({"min_posts"} if self.family == "transformer" else _TRANSFORMER_KEYS)
        return self.model_dump(mode="json", exclude=unused)

    @classmethod
    def load(cls, config: PathLike | dict[str, Any] | None = None, **overrides: Any) -> Self:
        is_file = config and not isinstance(config, dict)
        recipe = validate(cls, read_yaml(locate(str(config), "recipes")) if is_file else config or {}, str(config))
        given = {
            key: str(value) if isinstance(value, Path) else value
            for key, value in overrides.items()
            if value is not None
        }
        if "epochs" in given:  # whoever asks for epochs has accepted the wait
            given.setdefault("cpu_max_steps", None)
        return validate(cls, recipe.model_dump() | given, "the options")
