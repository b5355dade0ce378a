"""Sentences that name options. Each front spells an option its own way: a keyword, a flag, or a field of a form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """A keyword argument of a public function, and perhaps the value to give it."""

    name: str
    value: Any = ...


type OptionStyle = Callable[[Option], str]


def as_keyword(option: Option) -> str:
    return f"`{option.name}`" if option.value is ... else f"{option.name}={option.value!r}"


class Message:
    """As in `Message("Choose one with {}.", Option("text_column"))`. Users' text goes in `values` only."""

    def __init__(self, template: str, *values: object) -> None:
        self.template, self.values = template, values

    @property
    def options(self) -> list[Option]:
        inner = (value.options if isinstance(value, Message) else [value] for value in self.values)
        return [value for values in inner for value in values if isinstance(value, Option)]

    def worded(self, style: OptionStyle = as_keyword) -> str:
        return self.template.format(*(_worded(value, style) for value in self.values))

    def __str__(self) -> str:
        return self.worded()

    def __repr__(self) -> str:
        return f"Message({self.worded()!r})"


def message_of(text: str | Message) -> Message:
    return text if isinstance(text, Message) else Message("{}", text)


def _worded(value: object, style: OptionStyle) -> object:
    if isinstance(value, Option):
        return style(value)
    return value.worded(style) if isinstance(value, Message) else value
