"""One entailment model: the log-odds that a post bears out each hypothesis, and its hidden states."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.parsing.strings import LINK
from elecbert.models.options import ModelOptions
from elecbert.models.questions import entailment_index
from elecbert.models.transformer.runner import Runner
from elecbert.models.zero_shot.hypotheses import HYPOTHESES, question_of

# Of the layers, the part below the one that is read: 20 of 24. The last few keep little but the answer.
_DEPTH = 5 / 6
# Pairs of a post and a hypothesis, in all, from which a faster precision is worth checking.
_BULK = 96
_LINK = re.compile(LINK)


class EntailmentModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        readings = len(HYPOTHESES[question_of(options.task or "sentiment", "")])
        self._runner = Runner(name, options, favour_speed=True, readings=readings)
        entailed = entailment_index(labels := self._runner.config.id2label)
        if entailed is None:
            raise ElecbertError(f"{name} is no entailment model: its classes are {listing(labels.values())}.")
        self._entailed, self.stamp = entailed, self._runner.stamp
        self._pairs_read = 0

    def read(
        self, texts: Sequence[str], targets: Sequence[str], hypotheses: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds and the mean hidden states, each by post and then by hypothesis."""
        premises = [premise(text) for text in texts for _ in hypotheses]
        sentences = [sentence.replace("{target}", target) for target in targets for sentence in hypotheses]
        layer = max(int(_DEPTH * self._runner.config.num_hidden_layers), 1)
        self._pairs_read += len(premises)
        logits, states = self._runner.logits_and_states(premises, sentences, layer, is_bulk=self._pairs_read >= _BULK)
        log_odds = logits[:, self._entailed] - logsumexp(np.delete(logits, self._entailed, axis=1), axis=1)
        return log_odds.reshape(len(texts), -1), states.reshape(len(texts), len(hypotheses), -1)


def premise(text: str) -> str:
    """A link costs as much as a dozen words, and says nothing."""
    return " ".join(_LINK.sub(" ", text).split())
