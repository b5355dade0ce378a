"""The graphed training step beside the stock model's gradients."""

import copy
from pathlib import Path

import numpy as np
import pyarrow as pa
import tiny
import torch

from elecbert.models.transformer.encoder import Encoder
from elecbert.training.data.rebalancing import Examples
from elecbert.training.neural.collation import Collator, Mixer, soft_cross_entropy
from elecbert.training.neural.fixed_shapes import FixedShapes
from elecbert.training.neural.graphed_step import GraphedStep
from elecbert.training.neural.initialization import _freeze
from elecbert.training.neural.tokens import TokenStore


def collators(encoder, batch_size=16, width=32):
    """The plain one and that of fixed shapes, for 200 examples of which half are between two posts."""
    texts, chance = [row["text"] for row in tiny.uneven_posts()][:200], np.random.default_rng(0)
    tokens = TokenStore(pa.table({"text": texts, "target": [""] * 200}), encoder, Path(), width)
    rows, labels = np.arange(200), chance.integers(3, size=200)
    examples = Examples(rows, np.where(rows % 2, rows, chance.permutation(200)), chance.random(200), labels, np.ones(3))
    plain = Collator(examples, tokens, np.eye(3)[labels], encoder)
    return plain, FixedShapes(plain, batch_size, width, has_pairs=True)


def gradient_errors(kind, frozen_layers, device):
    """Each parameter's, as a share of its gradient, at the second of two steps of two batches."""
    encoder = Encoder(tiny.model(kind, ["negative", "neutral", "positive"]), tiny.tokenizer()).to(device)
    if frozen_layers:
        _freeze(encoder, frozen_layers)
    plain, fixed = collators(encoder)

    def moved(batch):
        return {name: value.to(device) for name, value in batch.items()}

    step, examples = GraphedStep(encoder, fixed.largest(), compile=False), torch.tensor(21, device=device)
    for start in (0, 100):
        for name, weight in encoder.named_parameters():  # as an optimiser would, and biases start at zero
            weight.data += 0.03 * torch.randn_like(weight) * (1 + name.endswith("bias"))
        step(moved(fixed(range(start, start + 16))), examples, is_last=False)
        step(moved(fixed(range(start + 16, start + 21))), examples, is_last=True)

    stock, batch = Encoder(copy.deepcopy(encoder.model), encoder.tokenizer, unpadded=False), plain(range(100, 121))
    labels = batch.pop("labels")
    stock.zero_grad()
    soft_cross_entropy(Mixer(stock)(**moved(batch)), labels, examples).backward()
    found, expected = (
        {name: weight.grad for name, weight in one.named_parameters() if weight.grad is not None}
        for one in (encoder, stock)
    )
    assert found.keys() == expected.keys()
    # A key's bias has no effect on attention, so its gradient is rounding alone.
    least = 0.01 * max(gradient.norm() for gradient in expected.values())
    return {name: float((found[name] - one).norm() / (one.norm() + least)) for name, one in expected.items()}
