import graphed
import pytest
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.models.transformer.encoder import Encoder
from elecbert.training.neural.collation import FILLER, Mixer, soft_cross_entropy


@pytest.mark.parametrize(("kind", "batch_size", "width"), [("bert", 3, 4), ("roberta", 64, 32), ("deberta-v2", 16, 20)])
def test_a_filled_batch_has_the_plain_ones_loss_in_a_shape_that_is_no_larger_than_the_largest(kind, batch_size, width):
    encoder = Encoder(tiny.model(kind, ["negative", "neutral", "positive"]), tiny.tokenizer())
    plain, fixed = graphed.collators(encoder, batch_size, width)
    largest = fixed.largest()

    def loss(batch):
        return soft_cross_entropy(Mixer(encoder)(**{n: v for n, v in batch.items() if n != "labels"}), None, 1)

    @settings(max_examples=25)
    @given(st.lists(st.integers(FILLER, 199), min_size=1, max_size=batch_size))
    def check(rows):
        batch = fixed(rows)
        torch.testing.assert_close(loss(batch), loss(plain(rows)))
        assert (batch["labels"] >= 0).sum() == len(rows) - rows.count(FILLER)
        assert len(batch["places"]) in range(64, len(largest["places"]) + 1, 64)
        assert all(batch[name].shape == largest[name].shape for name in largest if name != "places")

    check()
