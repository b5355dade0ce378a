"""What a user can say about applying a model. The command-line flags have the same names."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypedDict

from pydantic import Field

from elecbert.common.config import Decision, Precision, Settings, Task, validate
from elecbert.common.console import worded
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.data.options import ReadOptions

Device = Literal["auto", "cpu", "cuda", "mps"]

CAPPED = Message("not asked under {}, or no valid reply", Option("max_requests"))


def refuse_if_capped(reasons: Iterable[str]) -> None:
    """For what would otherwise train on, or score, part of the posts as if it were all."""
    if worded(CAPPED) in reasons:
        raise ElecbertError(
            Message("{} was reached.", Option("max_requests")),
            "The replies are kept: raise it, or run the same command again.",
        )


class ChatOptions(Settings):
    """Never keys of a recipe: recipes are passed around, and posts go only where their owner says."""

    endpoint: str | None = Field(default=None, description="an OpenAI-compatible URL, such as http://localhost:8080/v1")
    prompt: Path | None = Field(default=None, description="a text file with {text}, and {target} if it needs one")
    max_requests: int = Field(default=5000, ge=0, description="the most that one run may send, retries included")
    concurrency: int = Field(default=4, ge=1, le=256, description="requests in flight at once")
    cache: Path | None = Field(default=None, description="a folder that keeps a model's answers for later runs")

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> tuple[Self, Any]:
        """These options, and the rest of `settings`."""
        own = {key: value for key, value in settings.items() if key in cls.model_fields and value is not None}
        rest = {key: value for key, value in settings.items() if key not in cls.model_fields}
        return validate(cls, own, "the options"), rest

    def caching_in(self, folder: Path | None) -> Self:
        return self.model_copy(update={"cache": self.cache or folder})


class ModelOptions(ChatOptions):
    task: Task | None = Field(default=None, description="what zero-shot or llm is asked")
    decision: Decision | None = Field(default=None, description="the score that the choice of class aims at")
    class_map: str | dict[str, str | None] | None = Field(
        default=None, description="what a model's classes mean: LABEL_0=negative,LABEL_1=positive"
    )
    batch_size: int | None = Field(default=None, ge=1, description="posts in a batch, if not by their length")
    unpadded: bool | None = Field(default=None, description="skip padding; done on a CPU, if the encoder allows it")
    precision: Precision = Field(default="auto", description="auto: the fastest that agrees with fp32 on a sample")
    device: Device = Field(default="auto", description="where a neural model runs; auto: a GPU if there is one")


class ChatSettings(TypedDict, total=False):
    """`ChatOptions`, as keyword arguments."""

    endpoint: str | None
    prompt: PathLike | None
    max_requests: int | None
    concurrency: int | None
    cache: PathLike | None


class LoadSettings(ChatSettings, total=False):
    """`ModelOptions`, as keyword arguments."""

    task: Task | None
    decision: Decision | None
    class_map: str | Mapping[str, str | None] | None
    batch_size: int | None
    unpadded: bool | None
    precision: Precision | None
    device: Device | None


class ModelSettings(LoadSettings, ReadOptions, total=False):
    """The keyword arguments of a function that reads posts and applies a model."""
