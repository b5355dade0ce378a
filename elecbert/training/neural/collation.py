"""From rebalanced examples to the Trainer's batches, and from a batch to its logits and loss."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import datasets
import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.utils.data import Sampler

from elecbert.common.console import progress
from elecbert.common.process_settings import TemporarySetting
from elecbert.models.questions import ask
from elecbert.models.transformer.encoder import Encoder, Tokens
from elecbert.training.data.rebalancing import Examples

FILLER = -1
IGNORED = -100  # the Trainer counts the examples of a step by their labels, all but this one


@TemporarySetting
@contextmanager
def _without_datasets_bars() -> Iterator[None]:
    with ExitStack() as stack:
        if not datasets.are_progress_bars_disabled():
            datasets.disable_progress_bars()
            stack.callback(datasets.enable_progress_bars)
        yield


def tokenized(rows: pa.Table, encoder: Encoder, max_tokens: int | None = None) -> datasets.Dataset:
    """Token ids for each `text` and `target`, made once and kept in Arrow at four bytes each."""
    with progress("Tokenising", "post", len(rows)) as bar, _without_datasets_bars:

        def tokenize(texts: list[str], targets: list[str]) -> Tokens:
            bar.update(len(texts))
            return encoder.tokenize(texts, ask(encoder.question, targets), max_tokens)

        # Nothing is cached, so fingerprints are given to spare `datasets` hashing the texts and the model.
        posts, columns = datasets.Dataset(rows, fingerprint="posts"), ["text", "target"]
        return posts.map(
            tokenize, batched=True, input_columns=columns, remove_columns=columns, new_fingerprint="tokens"
        )


class ShuffledAndFilled(Sampler[int]):
    """A new random order each epoch, filled out to whole batches with rows that count for nothing.

    Accelerate would fill a short last batch by repeating examples, and two processes would then differ from one.
    """

    def __init__(self, examples: int, batch_size: int, seed: int, epoch: Callable[[], int]) -> None:
        self._examples, self._fillers = examples, -examples % batch_size
        self._seed, self._epoch = seed, epoch

    def __len__(self) -> int:
        return self._examples + self._fillers

    def __iter__(self) -> Iterator[int]:
        yield from map(int, np.random.default_rng([self._seed, self._epoch()]).permutation(self._examples))
        yield from [FILLER] * self._fillers


class Batches(torch.utils.data.Dataset[int]):
    """A data set of example numbers; `collate` turns a list of them into tensors."""

    def __init__(self, examples: Examples, soft_labels: np.ndarray, tokens: datasets.Dataset, encoder: Encoder) -> None:
        self.examples, self._soft_labels, self._tokens, self._encoder = examples, soft_labels, tokens, encoder

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> int:
        return index

    def collate(self, indices: list[int]) -> dict[str, Tensor]:
        # A process left with only fillers must still take the step with the others.
        real = [index for index in indices if index != FILLER]
        chosen = real or [0]
        pairs = np.stack([self.examples.post[chosen], self.examples.partner[chosen]])
        posts, places = np.unique(pairs, return_inverse=True)
        return self._encoder.pad(self._tokens[posts]) | {
            "pairs": torch.from_numpy(places.reshape(pairs.shape).T.copy()),
            "mix": torch.from_numpy(self.examples.mix[chosen]).float(),
            "soft_labels": torch.from_numpy(self.examples.soft_labels(self._soft_labels, chosen) * bool(real)).float(),
            "labels": torch.full([len(chosen)], 0 if real else IGNORED),
        }


class Mixer(nn.Module):
    """The logits of each example: a post, or a point between two.

    The last layer is linear, so mixing its outputs is exactly mixing the representations that it reads, and
    this works for any encoder.
    """

    accepts_loss_kwargs = False  # or the Trainer would add its own to `inputs`

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, pairs: Tensor, mix: Tensor, soft_labels: Tensor, **inputs: Tensor) -> dict[str, Tensor]:
        logits = self.encoder(**inputs).float()
        return {
            "logits": torch.lerp(logits[pairs[:, 0]], logits[pairs[:, 1]], mix[:, None]),
            "soft_labels": soft_labels,
        }


def soft_cross_entropy(outputs: dict[str, Tensor], _: Tensor, num_items_in_batch: Tensor) -> Tensor:
    """Divided by the examples in the whole step, over all its batches and processes, so that splits are exact."""
    logits, soft_labels = outputs["logits"], outputs["soft_labels"]
    if soft_labels.ndim > logits.ndim:  # multi-label: with a score of 0 for "absent", this is binary cross-entropy
        logits = torch.stack([torch.zeros_like(logits), logits], dim=-1)
    return -(soft_labels * logits.log_softmax(-1)).sum() / num_items_in_batch
