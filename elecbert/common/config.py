"""Typed settings from YAML: shipped files by name, unknown keys refused, defaults < file < flags."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option

_PACKAGE = Path(__file__).parent.parent
# A wheel carries configs/ inside the package; a checkout has it alongside.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"

Rebalance = Literal["smote", "oversample", "undersample", "weights", "none"]
Precision = Literal["auto", "fp32", "bf16", "fp16"]
Task = Literal["sentiment", "stance", "emotions", "normalise"]
Step = Literal["tags", "emoji", "links", "lower", "tokens", "symbols", "slang", "length", "lemmas", "stop-words"]
Language = Literal["en", "tl", "id"]
Decision = Literal["accuracy", "macro-f1", "macro-recall"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _keys_as_typed(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {
            str(key).strip().lower().replace("-", "_").replace(" ", "_"): value
            for key, value in values.items()
            if value not in ("", "null", "~")
        }

    @field_validator(
        "rebalance", "precision", "task", "decision", "family", "schedule", mode="before", check_fields=False
    )
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def locate(name_or_path: PathLike, kind: Literal["recipes", "elections"]) -> Path:
    if Path(name_or_path).is_file():
        return Path(name_or_path)
    shipped = {path.stem: path for path in sorted((CONFIGS / kind).glob("*.yaml"))}
    if path := shipped.get(str(name_or_path).lower()):
        return path
    raise ElecbertError(f"'{name_or_path}' is neither a file nor one of the shipped {kind}: {listing(shipped)}.")


class _StringLoader(yaml.BaseLoader):
    """Keeps every scalar a string for pydantic to type: YAML's own guesses make `no` false and `2e-5` text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).casefold()) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ElecbertError(f"{path} is not UTF-8. Save it as UTF-8.") from None


def read_yaml(path: Path) -> Any:
    try:
        # Tabs, and the no-break spaces of text pasted from a web page, look like spaces to whoever typed them.
        return yaml.load(read_text(path).replace("\xa0", " ").expandtabs(2), _StringLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ElecbertError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: {getattr(error, 'problem', 'not YAML')}. "
            'Check the indentation, and quote what starts with @, # or *, as in "@JoeBiden".'
        ) from None


def validate[AnySettings: Settings](kind: type[AnySettings], values: Any, origin: str) -> AnySettings:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            where = f"{key}: " if key else "the file: " * (problem["type"] != "value_error")
            if problem["type"] != "extra_forbidden":
                problems.append(where + problem["msg"].removeprefix("Value error, "))
            elif len(problem["loc"]) == 1:
                problems.append(f"unknown key {key!r} (known: {', '.join(kind.model_fields)})")
            else:
                problems.append(f"unknown key {key!r}")
        keys = [str(one["loc"][0]) for one in error.errors() if one["loc"] and one["loc"][0] in kind.model_fields]
        fixes = [Message("Correct {}.", Option(key)) for key in dict.fromkeys(keys) if origin == "the options"]
        raise ElecbertError(f"In {origin}: {'; '.join(problems)}.", *fixes) from None
