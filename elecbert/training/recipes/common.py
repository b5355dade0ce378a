"""The keys that every model family has."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from elecbert.common.config import Decision, Language, Rebalance, Settings, Step
from elecbert.data.classes import VALENCE
from elecbert.models.options import Device


class Recipe(Settings):
    """A family adds its own keys in a subclass, and `load_recipe` picks that. The defaults are the ElecBERT paper's."""

    model_config = ConfigDict(defer_build=True)  # most commands need only the keys' names, for their flags

    family: str = Field(default="transformer", description="the kind of model")
    seed: int = Field(default=42, ge=0, lt=2**32, description="fixes the split, the rebalancing and the training")
    # It belongs to the machine and not to the model, so it is neither stored nor part of a fingerprint.
    device: Device = Field(
        default="auto", exclude=True, description="where neural models run; auto: a GPU if there is one"
    )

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
    exact: bool = Field(default=False, description="where VADER supplies labels, use vaderSentiment's own scores")
    people_weight: float = Field(default=5, gt=0, description="how many labels from a model one from a person is worth")

    targets: bool = Field(default=True, description="read each row's target, where its label depends on one")
    drop_copies: bool = Field(default=False, description="leave out retweets and repeated posts")
    validation_share: float = Field(default=0.2, gt=0, lt=1, description="share of the rows held out")
    hidden_share: float = Field(default=0, ge=0, lt=1, description="share of the training labels to hide")
    rebalance: Rebalance = Field(default="smote", description="how to even out the classes of the training rows")
    decision: Decision = Field(default="accuracy", description="the score that the model's choice of class aims at")

    prepare: tuple[Step, ...] = Field(default=(), description="steps of text preparation, in order")
    languages: tuple[Language, ...] = Field(
        default=("en",), min_length=1, description="of slang, lemmas and stop words"
    )
    keep_negations: bool = Field(default=True, description="let no step drop or change a negation")
    lexicon: str | None = Field(default=None, description="a table of your own slang and its meaning")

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
        if found := [rule for rule, is_broken in self.conflicts().items() if is_broken]:
            raise ValueError("; ".join(found))
        return self

    def conflicts(self) -> dict[str, object]:
        """Each rule that spans several keys, and whether it is broken."""
        is_resampled = self.rebalance not in ("weights", "none")
        return {
            "task emotions takes rebalance weights or none": self.task == "emotions" and is_resampled,
            "label_columns goes with task emotions": self.label_columns and self.task != "emotions",
            "lexicon needs the step slang under prepare": self.lexicon and "slang" not in self.prepare,
        }

    @property
    def base_model(self) -> str | None:
        """The pretrained model that training starts from."""
        return None

    @property
    def uses_unlabelled(self) -> bool:
        return False

    @property
    def passes(self) -> int:
        """Roughly how many times training reads each post, for the estimate of its duration."""
        return 5
