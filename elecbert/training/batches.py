"""From rebalanced examples to the Trainer's batches, and from a batch to its logits and loss."""

from collections.abc import Callable, Iterator
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.utils.data import Sampler

from elecbert.console import progress
from elecbert.models.encoder import Encoder
from elecbert.training.rebalance import Examples

FILLER = -1
_IGNORED = -100  # the label that the Trainer and cross-entropy both skip


def tokenized(texts: pa.ChunkedArray, encoder: Encoder, max_tokens: int | None = None) -> datasets.Dataset:
    """Token ids, made once and kept in Arrow at four bytes each."""
    with progress("Tokenising", "post", len(texts)) as bar:

        def tokenize(batch: list[str]) -> dict[str, Any]:
            bar.update(len(batch))
            return {"input_ids": encoder.tokenize(batch, max_tokens)}

        datasets.disable_progress_bars()
        # Nothing is cached, so fingerprints are given to spare `datasets` hashing the texts and the model.
        posts = datasets.Dataset(pa.table({"text": texts}), fingerprint="posts")
        return posts.map(tokenize, batched=True, input_columns="text", remove_columns="text", new_fingerprint="tokens")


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

    def __init__(self, examples: Examples, tokens: datasets.Dataset, encoder: Encoder) -> None:
        self.examples, self._tokens, self._encoder = examples, tokens, encoder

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
        return self._encoder.pad(self._tokens[posts]["input_ids"]) | {
            "pairs": torch.from_numpy(places.reshape(pairs.shape).T.copy()),
            "mix": torch.from_numpy(self.examples.mix[chosen]).float(),
            "labels": torch.from_numpy(self.examples.label[chosen]).long() if real else torch.tensor([_IGNORED]),
        }


class Mixer(nn.Module):
    """The logits of each example: a post, or a point between two.

    The last layer is linear, so mixing its outputs is exactly mixing the representations that it reads, and
    this works for any encoder.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor, pairs: Tensor, mix: Tensor) -> dict[str, Tensor]:
        logits = self.encoder(input_ids, attention_mask).float()
        return {"logits": torch.lerp(logits[pairs[:, 0]], logits[pairs[:, 1]], mix[:, None])}


def weighted_loss(
    class_weights: Tensor, outputs: dict[str, Tensor], labels: Tensor, num_items_in_batch: Tensor
) -> Tensor:
    """Divided by the examples in the whole step, over all its batches and processes, so that splits are exact."""
    logits = outputs["logits"]
    return nn.functional.cross_entropy(logits, labels, class_weights.to(logits), reduction="sum") / num_items_in_batch
