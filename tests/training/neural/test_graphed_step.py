"""What can be checked of it on a CPU: everything but the capture and the second stream. See also test_gpu.py."""

import graphed
import pytest
import tiny
import torch

import elecbert
from elecbert import ElecbertError
from elecbert.training.neural import graphed_step, trainer

SETTINGS = {"learning_rate": 3e-3, "schedule": "constant", "epochs": 5, "max_length": 32, "precision": "fp32"}


@pytest.fixture
def uncaptured(monkeypatch):
    class LeftToAutograd:
        def __init__(self, slots): ...
        def wait(self): ...
        def of(self, layers, **_):
            return layers

    monkeypatch.setattr(graphed_step, "CudaGraphs", lambda function, largest: function)
    monkeypatch.setattr(graphed_step, "WeightGradients", LeftToAutograd)
    monkeypatch.setattr(trainer, "_can_use_graphs", lambda encoder, arguments: encoder.unpadded)


def assert_same_losses(one, other, allowed):
    found, expected = ([epoch["train_loss"] for epoch in run.epochs] for run in (one, other))
    assert found == pytest.approx(expected, abs=allowed)
    assert expected[-1] < expected[0] - 0.25


@pytest.mark.parametrize(("kind", "frozen_layers"), [("bert", None), ("distilbert", 1), ("deberta-v2", None)])
def test_its_gradients_are_the_stock_models(uncaptured, kind, frozen_layers):
    errors = graphed.gradient_errors(kind, frozen_layers, "cpu")
    assert max(errors.values()) < 0.2, errors


def test_the_trainer_has_the_stock_models_losses_with_it(uncaptured, encoder):
    settings = SETTINGS | {"model": encoder, "batch_size": 16, "gradient_accumulation": 2}
    stock = elecbert.train(tiny.uneven_posts(), "stock", unpadded=False, **settings)
    assert_same_losses(elecbert.train(tiny.uneven_posts(), "ours", **settings), stock, 0.03)


def test_compiled_training_has_the_stock_models_losses(encoder):
    traced = []

    def backend(graph, inputs, **_):
        """Runs the graph as it was traced, since a C++ compiler would take minutes."""
        traced.append(graph)
        return graph

    stock = elecbert.train(tiny.uneven_posts(), "stock", model=encoder, unpadded=False, **SETTINGS)
    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend=backend):
        compiled = elecbert.train(tiny.uneven_posts(), "compiled", model=encoder, compile=True, **SETTINGS)
    assert_same_losses(compiled, stock, 1e-3)
    assert len(traced) in (1, 2)  # for the first number of tokens, and then for any


def test_compile_is_refused_for_an_encoder_with_no_unpadded_pass(tmp_path):
    base = tiny.save(tmp_path / "base", "electra", embedding_size=32)
    with pytest.raises(ElecbertError, match="`compile` needs the unpadded pass"):
        elecbert.train(tiny.uneven_posts(), "model", model=base, compile=True)
