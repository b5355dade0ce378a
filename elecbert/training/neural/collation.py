"""From rebalanced examples to the Trainer's batches, and from a batch to its logits and loss."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset, Sampler

from elecbert.models.transformer.encoder import Encoder
from elecbert.training.data.rebalancing import Examples, interpolate
from elecbert.training.neural.tokens import TokenStore

FILLER = -1
IGNORED = -100  # the Trainer counts the examples of a step by their labels, all but this one


class ShuffledAndFilled(Sampler[int]):
    """A new random order each epoch, filled out to whole batches with rows that count for nothing.

    Accelerate would fill a short last batch by repeating examples, and two processes would then differ from one.
    Each batch is filled out to a multiple of the processes too, so a batch of 32 can be shared among three.
    """

    def __init__(self, examples: int, batch_size: int, processes: int, seed: int, epoch: Callable[[], int]) -> None:
        self._examples, self._batch_size, self._places = examples, batch_size, batch_size + -batch_size % processes
        self._seed, self._epoch = seed, epoch

    def __len__(self) -> int:
        return math.ceil(self._examples / self._batch_size) * self._places

    def __iter__(self) -> Iterator[int]:
        order = np.random.default_rng([self._seed, self._epoch()]).permutation(self._examples)
        for start in range(0, self._examples, self._batch_size):
            batch = order[start : start + self._batch_size].tolist()
            yield from batch + [FILLER] * (self._places - len(batch))


class ExampleRows(Dataset[int]):
    """Each row is its own number, and `Collator` looks it up. A `range` would turn `FILLER` into its last row."""

    def __init__(self, examples: int) -> None:
        self._examples = examples

    def __len__(self) -> int:
        return self._examples

    def __getitem__(self, row: int) -> int:
        return row


class Collator:
    """Each post is tokenised and stored once, however many examples it is in, so a batch looks up its own."""

    def __init__(self, examples: Examples, tokens: TokenStore, soft_labels: np.ndarray, encoder: Encoder) -> None:
        """`tokens` and `soft_labels` are for the posts, and the labels are weighted by class."""
        self._examples, self._tokens, self._soft_labels, self._encoder = examples, tokens, soft_labels, encoder

    def __call__(self, rows: list[int]) -> dict[str, Tensor]:
        # A process left with only fillers must still take the step with the others.
        real = [row for row in rows if row != FILLER]
        chosen, examples = np.array(real or [0]), self._examples
        post, partner, mix = examples.post[chosen], examples.partner[chosen], examples.mix[chosen]
        posts, places = np.unique([post, partner], return_inverse=True)
        soft_labels = interpolate(self._soft_labels[post], self._soft_labels[partner], mix)
        return self._encoder.pad(self._tokens.take(posts)) | {
            "pairs": torch.from_numpy(places.reshape(2, -1).T.copy()),
            "mix": torch.from_numpy(mix).float(),
            "soft_labels": torch.from_numpy(soft_labels * bool(real)).float(),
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
            "logits": torch.lerp(
                logits.index_select(0, pairs[:, 0]), logits.index_select(0, pairs[:, 1]), mix[:, None]
            ),
            "soft_labels": soft_labels,
        }

    # What the Trainer asks of its model under some `training_arguments`.
    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.model.get_input_embeddings()

    def activation_checkpointing_enable(self, **options: Any) -> None:
        self.encoder.model.activation_checkpointing_enable(**options)

    def gradient_checkpointing_enable(self, **options: Any) -> None:
        """Its name in transformers 5.17."""
        self.encoder.model.gradient_checkpointing_enable(**options)


def soft_cross_entropy(outputs: dict[str, Tensor], _: Tensor | None, num_items_in_batch: Tensor) -> Tensor:
    """Divided by the examples in the whole step, over all its batches and processes, so that splits are exact."""
    logits, soft_labels = outputs["logits"], outputs["soft_labels"]
    if soft_labels.ndim > logits.ndim:  # multi-label: with a score of 0 for "absent", this is binary cross-entropy
        logits = torch.stack([torch.zeros_like(logits), logits], dim=-1)
    return -(soft_labels * logits.log_softmax(-1)).sum() / num_items_in_batch
