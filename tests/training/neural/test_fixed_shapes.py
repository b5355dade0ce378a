import pytest
import tiny
import torch

import elecbert
from elecbert import ElecbertError
from elecbert.training.neural.fixed_shapes import SIZES

# Posts of many lengths, and a short last batch.
POSTS = [row | {"text": row["text"] + " the" * (n * n % 23)} for n, row in enumerate(tiny.posts(209, (3, 1, 2), 0.7))]
SETTINGS = {"learning_rate": 1e-3, "epochs": 2, "precision": "fp32", "max_length": 32}


@pytest.fixture
def graphs():
    """What torch.compile traces. Each is run as traced, since a C++ compiler would take minutes."""
    traced = []

    def backend(graph, inputs, **_):
        traced.append(graph)
        return graph

    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend=backend):
        yield traced


@pytest.mark.parametrize(("kind", "rebalance"), [("bert", "smote"), ("roberta", "none"), ("deberta-v2", "weights")])
def test_compiled_training_has_the_stock_models_losses_in_a_few_whole_graphs(graphs, tmp_path, kind, rebalance):
    settings = SETTINGS | {"model": tiny.save(tmp_path / "base", kind), "rebalance": rebalance}
    plain = elecbert.train(POSTS, "plain", unpadded=False, **settings)
    compiled = elecbert.train(POSTS, "compiled", compile=True, **settings)
    for key in ("train_loss", "validation_loss"):
        assert [one[key] for one in compiled.epochs] == pytest.approx([one[key] for one in plain.epochs], abs=1e-4)
    assert 1 < len(graphs) <= SIZES
    # A break in the graph would leave pieces that lack the first operation or the last.
    assert all("embedding" in graph.code and "lerp" in graph.code for graph in graphs)


def test_an_encoder_with_no_unpadded_pass_is_refused(tmp_path):
    base = tiny.save(tmp_path / "base", "electra", embedding_size=32)
    with pytest.raises(ElecbertError, match="`compile` needs the unpadded pass"):
        elecbert.train(POSTS, "model", model=base, compile=True)
