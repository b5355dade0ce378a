"""The keys of each built-in family."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_serializer, field_validator

from elecbert.common.config import Precision
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.training_arguments import hooks_into_modules, of_the_model, parsed

_MinPosts = Annotated[int, Field(ge=1, description="posts that an n-gram, or a network's word, must be in")]
_SEARCH_FITS = 10


class NeuralRecipe(Recipe):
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
        default=None, ge=1, description="max_steps on a CPU, unless epochs or max_steps is given"
    )
    patience: int | None = Field(
        default=None, ge=1, description="stop after so many epochs with no better validation loss"
    )
    augment: bool = Field(default=False, description="triple the training rows by random swap and deletion")
    precision: Precision = Field(default="auto", description="auto: mixed precision on hardware that has it")
    training_arguments: dict[str, Any] | None = Field(
        default=None, description="other keys of transformers' TrainingArguments: report_to=tensorboard,optim=adafactor"
    )

    _parsed = field_validator("training_arguments", mode="before")(parsed)

    @field_serializer("training_arguments")
    def _stored(self, arguments: dict[str, Any] | None) -> dict[str, Any] | None:
        """As with `device`: adding a tracker must not restart a run, nor a tracker's project be published."""
        return of_the_model(arguments or {}) or None

    @property
    def passes(self) -> int:
        return self.epochs * (3 if self.augment else 1)

    def step_limit(self, device: str) -> int | None:
        return self.max_steps or (self.cpu_max_steps if device == "cpu" else None)


class TransformerRecipe(NeuralRecipe):
    model: str = Field(default="google-bert/bert-base-uncased", description="encoder: a Hub name or a folder")
    frozen_layers: int | None = Field(
        default=None, ge=0, description="leave the embeddings and this many layers as they are"
    )
    mlm_steps: int | None = Field(
        default=None, ge=1, description="steps of masked-language training on the posts, labelled or not, beforehand"
    )
    unpadded: bool | None = Field(default=None, description="skip padding; done on a CPU, if the encoder allows it")
    compile: bool = Field(default=False, description="also fuse kernels with torch.compile, for long runs")
    lora_rank: int | None = Field(default=None, ge=1, description="train LoRA adapters of this rank, and merge them in")
    lora_learning_rate: float | None = Field(
        default=None, gt=0, description="of the adapters, if not ten times learning_rate"
    )

    def conflicts(self) -> dict[str, object]:
        return super().conflicts() | {
            "compile needs unpadded": self.compile and self.unpadded is False,
            "lora_rank, gradient_checkpointing and neftune_noise_alpha do not go with unpadded or compile": (
                self.needs_stock_pass and (self.unpadded or self.compile)
            ),
            "lora_learning_rate goes with lora_rank": self.lora_learning_rate and not self.lora_rank,
            "mlm_steps trains whole layers, and does not go with lora_rank": self.mlm_steps and self.lora_rank,
        }

    @property
    def uses_unlabelled(self) -> bool:
        return bool(self.mlm_steps)

    @property
    def needs_stock_pass(self) -> bool:
        """These hook into the model's modules, which the unpadded pass goes around."""
        return bool(self.lora_rank) or hooks_into_modules(self.training_arguments or {})

    @property
    def base_model(self) -> str:
        return self.model


class NetworkRecipe(NeuralRecipe):
    min_posts: _MinPosts = 2

    def conflicts(self) -> dict[str, object]:
        rule = "gradient_checkpointing and neftune_noise_alpha are for the transformer family"
        return super().conflicts() | {rule: hooks_into_modules(self.training_arguments or {})}


class ClassicalRecipe(Recipe):
    word_ngrams: int = Field(default=1, ge=1, le=5, description="the longest run of words")
    character_ngrams: int = Field(default=0, ge=0, le=8, description="the longest run of characters, or 0")
    min_posts: _MinPosts = 2
    alpha: float = Field(default=1, gt=0, description="smoothing, or the strength of regularisation")

    def conflicts(self) -> dict[str, object]:
        return super().conflicts() | {"character_ngrams is 0, or 2 or more": self.character_ngrams == 1}


class SelfTrainingRecipe(ClassicalRecipe):
    """For the classical models that give probabilities as they are fitted."""

    self_training: bool = Field(default=False, description="learn from the rows with no label too")

    @property
    def uses_unlabelled(self) -> bool:
        return self.self_training


class NaiveBayesRecipe(SelfTrainingRecipe):
    search: bool = Field(default=False, description="compare n-grams, search for alpha, cross-validate")

    @property
    def passes(self) -> int:
        return super().passes * (_SEARCH_FITS if self.search else 1)
