import pytest
import torch
from transformers.activations import GELUActivation

from elecbert.models.transformer.dense import dense
from elecbert.models.transformer.hardware import autocast


@pytest.mark.parametrize(("precision", "slack"), [("fp32", 1e-5), ("bf16", 3e-2)])
@pytest.mark.parametrize("activation", [GELUActivation(), torch.relu], ids=["fused", "apart"])
def test_outputs_and_gradients_are_those_of_the_layer_itself(precision, slack, activation):
    torch.manual_seed(0)
    layer, inputs, weights = torch.nn.Linear(24, 40), torch.randn(7, 24, requires_grad=True), torch.randn(7, 40)
    results = []
    for apply in (lambda: dense(layer, inputs, activation), lambda: activation(layer(inputs))):
        with autocast(torch.device("cpu"), precision):
            outputs = apply()
            with torch.no_grad():
                predicted = apply()
        results.append(
            [outputs, predicted, *torch.autograd.grad((outputs * weights).sum(), [inputs, *layer.parameters()])]
        )
    torch.testing.assert_close(*results, atol=slack, rtol=slack)
