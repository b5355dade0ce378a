"""A BERT in ONNX Runtime and in OpenVINO, quantised as their makers advise, on posts sorted by their tokens."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from timing.peers import Predict

_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
_BATCH = 8


def onnx_int8(model: Path, *, spares_outliers: bool = False) -> Predict:
    """With attention fused. `spares_outliers` leaves in fp32 the layers whose inputs have the largest."""
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    small = model / f"int8{'-mixed' * spares_outliers}.onnx"
    if not small.exists():
        config = transformers.AutoConfig.from_pretrained(model)
        fused = optimize_model(
            str(_exported(model)), "bert", config.num_attention_heads, config.hidden_size, opt_level=0
        )
        assert fused.get_fused_operator_statistics()["Attention"] == config.num_hidden_layers
        spared = [one.name for one in fused.nodes() if "/output/dense" in one.name and "attention" not in one.name]
        fused.save_model_to_file(str(small))
        quantize_dynamic(
            small,
            small,
            per_channel=True,
            reduce_range=not torch.cpu.get_capabilities().get("avx512_vnni"),
            nodes_to_exclude=spared * spares_outliers,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it would slow whoever's turn is next
    session = onnxruntime.InferenceSession(small, options)
    return _predictor(model, lambda inputs: session.run(None, inputs)[0])


def openvino_int8(model: Path, texts: list[str], targets: list[str]) -> Predict:
    """By NNCF, with SmoothQuant, calibrated on these posts."""
    os.environ.update(CI="true", NNCF_CI="1")  # or both would send usage statistics
    import nncf
    import openvino

    small = model / "int8.xml"
    if not small.exists():
        calibration = nncf.Dataset([inputs for _, inputs in _batcher(model)(texts, targets)])
        plain = openvino.Core().read_model(_exported(model))
        openvino.save_model(nncf.quantize(plain, calibration, model_type=nncf.ModelType.TRANSFORMER), small, False)
    compiled = openvino.compile_model(small, "CPU")
    return _predictor(model, lambda inputs: compiled(inputs)[0])


def _exported(model: Path) -> Path:
    if not (file := model / "fp32.onnx").exists():
        bert = transformers.AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager")
        _, example = next(_batcher(model)(["a b", "c"], ["d", "e"]))
        inputs = tuple(torch.from_numpy(example[name]) for name in _INPUTS)
        axes = {name: {0: "posts", 1: "tokens"} for name in _INPUTS}
        torch.onnx.export(bert, inputs, file, input_names=_INPUTS, dynamic_axes=axes, dynamo=False)
    return file


def _batcher(model: Path) -> Callable[[list[str], list[str]], Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)

    def batches(texts: list[str], targets: list[str]) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        tokens = tokenizer(texts, targets, truncation=True)
        for rows in np.array_split(np.argsort(list(map(len, tokens["input_ids"]))), -(-len(texts) // _BATCH)):
            batch = {name: [tokens[name][row] for row in rows] for name in _INPUTS}
            yield rows, dict(tokenizer.pad(batch, return_tensors="np"))

    return batches


def _predictor(model: Path, logits_of: Callable[[dict[str, Any]], np.ndarray]) -> Predict:
    batches, names = _batcher(model), transformers.AutoConfig.from_pretrained(model).id2label

    def predict(texts: list[str], targets: list[str]) -> list[str]:
        chosen = np.empty(len(texts), dtype=int)
        for rows, inputs in batches(texts, targets):
            chosen[rows] = logits_of(inputs).argmax(axis=1)
        return [names[index] for index in chosen]

    return predict
