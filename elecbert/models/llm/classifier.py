"""A chat model as a Classifier, and as a normaliser of slang: the prompts, and what counts as an answer."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from elecbert.common.config import CONFIGS, read_text
from elecbert.common.console import worded
from elecbert.common.errors import ElecbertError
from elecbert.data.classes import CLASSES_OF_TASK, NEUTRAL, POLARITY, class_named
from elecbert.data.labels import LLM
from elecbert.models.classifier import Classifier
from elecbert.models.folder import without_path
from elecbert.models.llm.chat import Chat
from elecbert.models.options import CAPPED, ModelOptions

# Words that a model may put around its answer without changing it.
_FILLERS = frozenset(
    "the this it post s author is in and overall label answer sentiment stance emotion emotions".split()
)


class _Prompted:
    no_answer_reason = "no valid reply"

    def __init__(self, model: str, options: ModelOptions, task: str) -> None:
        self._prompt = _read_prompt(options.prompt or CONFIGS / "prompts" / f"{task}.txt", task)
        self._chat = Chat(model, options)
        # A local server calls its model by the path to its file.
        self.name = f"{LLM}:{without_path(self._chat.model)}"
        self.reads_target = "{target}" in self._prompt

    def _ask(self, texts: list[str], targets: list[str], read: Callable[[int, str], Any]) -> list[Any]:
        """The prompt is filled in one pass, with the post as a JSON string, so that none of it can pass for more."""

        def fill(text: str, target: str) -> str:
            values = {"{text}": json.dumps(text, ensure_ascii=False), "{target}": target or "its subject"}
            return re.sub(r"\{(text|target)\}", lambda match: values[match[0]], self._prompt)

        answers = self._chat.ask(list(map(fill, texts, targets, strict=True)), read)
        if self._chat.is_capped:
            self.no_answer_reason = worded(CAPPED)
        return answers


class LlmClassifier(_Prompted, Classifier):
    """A reply has no probabilities: all the weight is on what it says."""

    knows_aliases = False
    identity = None  # the cache of replies does the remembering

    def __init__(self, model: str, options: ModelOptions) -> None:
        task = options.task or "sentiment"
        super().__init__(model, options, task)
        self.classes, self.multi_label = CLASSES_OF_TASK[task], task == "emotions"
        self.class_shares = [1 / len(self.classes)] * len(self.classes)

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        answers = self._ask(texts, targets, lambda _, reply: self._read(reply))
        yield np.array([answer or np.full(len(self.classes), np.nan) for answer in answers], dtype=float)

    def _read(self, reply: str) -> list[bool] | None:
        """Nothing but class names will do: "not positive" and "positive, or else neutral" are no answers."""
        words = set(re.findall(r"[^\W_]+", reply.casefold())) - _FILLERS
        if self.multi_label:
            is_valid = words == {"none"} or (words and words <= {*self.classes})
            return [name in words for name in self.classes] if is_valid else None
        name = class_named(words.pop()) if len(words) == 1 and min(words).isalpha() else None
        if name is None or not (name in self.classes or POLARITY[name] == NEUTRAL):
            return None
        return [side == POLARITY[name] for side in range(len(self.classes))]


class Normaliser(_Prompted):
    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options, "normalise")

    def rewrite(self, texts: list[str]) -> list[str | None]:
        def read(at: int, reply: str) -> str | None:
            if len(reply) > 1 and reply[0] == reply[-1] == '"':
                reply = reply[1:-1].replace('\\"', '"').replace("\\n", "\n")
            # Spelling words out makes a post longer, but not as long as an essay about it.
            return reply if 0 < len(reply) <= 3 * len(texts[at]) + 40 else None

        return self._ask(texts, [""] * len(texts), read)


def _read_prompt(path: Path, task: str) -> str:
    prompt = read_text(path).strip()
    for needed in ("{text}", "{target}") if task == "stance" else ("{text}",):
        if needed not in prompt:
            raise ElecbertError(f"The prompt in {path} needs {needed}, to show where that goes.")
    return prompt
