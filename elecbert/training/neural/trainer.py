"""The Hugging Face Trainer, set up for a recipe."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import Parameter
from torch.optim import Optimizer
from transformers import EvalPrediction, PrinterCallback, Trainer, TrainerCallback, TrainerState

from elecbert.common.console import note, progress
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.common.process_settings import environment_defaults, release_freed_memory
from elecbert.evaluation.metrics import Scores
from elecbert.models.folder import WEIGHTS
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import has_bf16_cores
from elecbert.models.transformer.layers import compiled, layers_of
from elecbert.training.calibration import Calibration
from elecbert.training.data.augmentation import augmented
from elecbert.training.data.rebalancing import rebalance
from elecbert.training.data.rows import Rows, TrainingData
from elecbert.training.neural.arguments import training_arguments
from elecbert.training.neural.checkpoints import Checkpoints
from elecbert.training.neural.collation import Collator, ExampleRows, Mixer, ShuffledAndFilled, soft_cross_entropy
from elecbert.training.neural.fixed_shapes import FixedShapes
from elecbert.training.neural.graphed_step import GraphedStep
from elecbert.training.neural.lora import adapter_parameters
from elecbert.training.neural.metrics import THROUGH_EVALUATE, Epoch, describe_epoch
from elecbert.training.neural.tokens import TokenStore
from elecbert.training.recipes.sections import NeuralRecipe, TransformerRecipe
from elecbert.training.validation import validate

_VALIDATION_PIECE = 16_384
_TRACKED = ("validation_loss", "accuracy", "macro_f1", "macro_recall")


class FineTuner(Trainer):
    def __init__(self, encoder: Encoder, data: TrainingData, recipe: NeuralRecipe, folder: Path) -> None:
        self.encoder, self.data, self.recipe = encoder, data, recipe
        rows = augmented(data.train, recipe.seed) if recipe.augment else data.train
        release_freed_memory()
        self.examples = rebalance(recipe.rebalance, rows.texts, rows.labels, recipe.seed)
        self.steps_per_epoch = math.ceil(len(self.examples) / (recipe.batch_size * recipe.gradient_accumulation))
        arguments = training_arguments(recipe, folder, self.steps_per_epoch)
        soft_labels = _smoothed(rows.soft_labels, arguments.label_smoothing_factor)
        arguments.label_smoothing_factor = 0  # the Trainer's smoothing is for its own loss, which is not used
        self._class_weights = self.examples.soft_labels(soft_labels).sum(axis=0)
        release_freed_memory()
        tokens = TokenStore(_questions(rows), encoder, folder, recipe.max_length)
        collator = Collator(self.examples, tokens, soft_labels * self.examples.class_weights, encoder)
        self._compiles = isinstance(recipe, TransformerRecipe) and recipe.compile
        mixer, self._shapes = Mixer(encoder), None
        if _can_use_graphs(encoder, arguments):
            batch_size, has_pairs = arguments.per_device_train_batch_size, bool(self.examples.mix.any())
            self._shapes = FixedShapes(collator, batch_size, int(tokens.lengths.max()), has_pairs=has_pairs)
        elif self._compiles:
            mixer = Mixer(encoder.with_layers(compiled(layers_of(encoder.model))))
        if arguments.world_size > 1 and arguments.ddp_find_unused_parameters is None:
            arguments.ddp_find_unused_parameters = _may_skip_parameters(mixer, collator([0]))
        # TensorBoard's files would otherwise go with the checkpoints, which are removed at the end.
        with environment_defaults(TENSORBOARD_LOGGING_DIR=str(folder.parent / "tensorboard")):
            super().__init__(
                model=mixer,
                args=arguments,
                train_dataset=ExampleRows(len(self.examples)),
                # Whole posts, as at prediction, and each in exactly one process.
                eval_dataset=TokenStore(_own_share(_questions(data.validation)), encoder, folder),
                data_collator=self._shapes or collator,
                compute_metrics=self._compute_metrics,
                compute_loss_func=soft_cross_entropy,
                callbacks=[Checkpoints(), Progress()],
            )
        self.remove_callback(PrinterCallback)
        release_freed_memory()

    def fit(self, checkpoint: Path | None) -> tuple[list[Epoch], Epoch]:
        """Train, and leave the best epoch's weights in the encoder, calibrated. Returns all epochs and that one."""
        state = checkpoint and TrainerState.load_from_json(checkpoint / "trainer_state.json")
        if state:
            note(f"Resuming from step {state.global_step:,} of {state.max_steps:,}.")
            self.state = state
        if not state or (state.global_step < state.max_steps and not self._is_out_of_patience()):
            self.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        best = max(self._epochs(), key=self._selection_score)
        self.model.load_state_dict(load_file(Path(self.args.output_dir, f"checkpoint-{best['step']}", WEIGHTS)))
        Calibration(**best["calibration"]).fold_into(self.encoder.output_layer())
        return self._epochs(), best

    @cached_property
    def _graphed_step(self) -> GraphedStep | None:
        """Made at the first step, when the weights are in their place."""
        return GraphedStep(self.encoder, self._shapes.largest(), compile=self._compiles) if self._shapes else None

    def training_step(self, model: Any, inputs: dict[str, Tensor], num_items_in_batch: Tensor) -> Tensor:
        if not self._graphed_step:
            return super().training_step(model, inputs, num_items_in_batch)
        loss = self._graphed_step(inputs, num_items_in_batch, is_last=self.accelerator.sync_gradients)
        return loss * self.args.world_size  # the Trainer logs the mean over processes

    def _clip_grad_norm(self, model: Any) -> Tensor:
        return (
            self._graphed_step.clip(self.args.max_grad_norm) if self._graphed_step else super()._clip_grad_norm(model)
        )

    def _epochs(self) -> list[Epoch]:
        return [entry["eval_report"] for entry in self.state.log_history if "eval_report" in entry]

    def _selection_score(self, epoch: Epoch) -> float:
        return -epoch["validation_loss"] if self.recipe.patience else epoch["macro_f1"]

    def _is_out_of_patience(self) -> bool:
        scores = list(map(self._selection_score, self._epochs()))
        return bool(self.recipe.patience and scores and len(scores) - 1 - np.argmax(scores) >= self.recipe.patience)

    def create_optimizer(self, model: Any = None) -> Optimizer:
        optimizer = super().create_optimizer(model)
        for parameters, rate in self._own_rates():
            for group in list(optimizer.param_groups):
                if own := [one for one in group["params"] if one in parameters]:
                    group["params"] = [one for one in group["params"] if one not in parameters]
                    optimizer.add_param_group(group | {"params": own, "lr": rate})
        optimizer.param_groups[:] = [group for group in optimizer.param_groups if group["params"]]
        return optimizer

    def _own_rates(self) -> Iterator[tuple[set[Parameter], float]]:
        """A new head or adapter starts near zero, and at an encoder's rate would take thousands of steps to grow."""
        recipe = self.recipe
        if recipe.head_learning_rate:
            yield set(self.encoder.output_layer().parameters()), recipe.head_learning_rate
        if isinstance(recipe, TransformerRecipe) and recipe.lora_rank:
            yield adapter_parameters(self.encoder), recipe.lora_learning_rate or 10 * recipe.learning_rate

    def _get_train_sampler(self, train_dataset: Any = None) -> ShuffledAndFilled:
        def epoch() -> int:
            return self.state.global_step // self.steps_per_epoch

        return ShuffledAndFilled(
            len(self.examples), self.recipe.batch_size, self.args.world_size, self.recipe.seed, epoch
        )

    def evaluate(self, *_: Any, **__: Any) -> dict[str, Any]:
        """The stock loop would pad every batch in file order. This runs posts of like length together."""
        logits = self._validation_logits()
        if not np.isfinite(logits).all():
            raise self._divergence()
        report = {
            "epoch": round(self.state.epoch, 3),
            "step": self.state.global_step,
            "train_loss": self._mean_loss_of_epoch(),
            **self.compute_metrics(EvalPrediction(logits, self.data.validation.labels)),
        }
        note(describe_epoch(report))
        self.log({f"eval_{name.removeprefix('validation_')}": report[name] for name in _TRACKED if name in report})
        metrics = {"eval_merit": self._selection_score(report), "eval_report": report}
        self.state.log_history.append(metrics | {"step": self.state.global_step})
        self.control.should_training_stop |= self._is_out_of_patience()
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        """A log comes before every checkpoint, so a run that has gone wrong stops within minutes, and saves nothing."""
        # In fp16 a step that overflows is skipped without a word, and the loss scale is halved.
        scaler = self.accelerator.scaler
        if not math.isfinite(logs.get("loss", 0)) or (scaler and scaler.get_scale() < 1):
            raise self._divergence()
        super().log(logs, start_time)

    def _divergence(self) -> ElecbertError:
        lower = Message("Lower {}.", Option("learning_rate"))
        if self.recipe.precision != "fp16":
            return ElecbertError("Training diverged: the scores are no longer numbers.", lower)
        wider = Message("Give {}, or bf16 if the GPU has it.", Option("precision", "fp32"))
        return ElecbertError("Training overflowed the range of fp16.", wider)

    def _compute_metrics(self, prediction: EvalPrediction) -> Scores:
        """Scores the model as it would be saved: with the tilt from rebalancing taken out."""
        return validate(prediction.predictions, self.data, self.recipe.decision, self._class_weights, THROUGH_EVALUATE)

    def _validation_logits(self) -> np.ndarray:
        tokens, encoder = self.eval_dataset, self.encoder.in_precision(self.recipe.precision)
        with progress("Validating", "post", len(tokens)) as bar:
            rows = np.split(np.arange(len(tokens)), range(_VALIDATION_PIECE, len(tokens), _VALIDATION_PIECE))
            pieces = [encoder.logits(tokens.take(some), bar.update) for some in rows if len(some)]
        return np.concatenate(gather_object(pieces))

    def _mean_loss_of_epoch(self) -> float:
        """The Trainer logs the mean since it last logged, which it also does at each checkpoint."""
        logged = [entry for entry in self.state.log_history if "loss" in entry]
        steps = np.array([entry["step"] for entry in logged])
        in_epoch = steps > (self.state.global_step - 1) // self.steps_per_epoch * self.steps_per_epoch
        return float(np.average([entry["loss"] for entry in logged], weights=np.diff(steps, prepend=0) * in_epoch))

    def save_model(self, output_dir: str, **_: Any) -> None:
        """Weights alone, for a checkpoint. Copied, because safetensors refuses tied ones."""
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            weights = {
                name: tensor.to("cpu", copy=True).contiguous() for name, tensor in self.model.state_dict().items()
            }
            save_file(weights, Path(output_dir, WEIGHTS))


def _can_use_graphs(encoder: Encoder, arguments: Any) -> bool:
    return encoder.unpadded and arguments.bf16 and has_bf16_cores(arguments.device) and not arguments.torch_compile


def _smoothed(soft_labels: np.ndarray, factor: float) -> np.ndarray:
    return (1 - factor) * soft_labels + factor * soft_labels.mean(axis=-1, keepdims=True)


def _questions(rows: Rows) -> pa.Table:
    return pa.table({"text": rows.texts, "target": rows.targets})


def _own_share(rows: pa.Table) -> pa.Table:
    processes = PartialState()
    start, end = (len(rows) * (processes.process_index + k) // processes.num_processes for k in (0, 1))
    return rows.slice(start, end - start)


def _may_skip_parameters(mixer: Mixer, batch: dict[str, Tensor]) -> bool:
    """DDP must know. Told to find out for itself, it searches the graph and waits for the GPU at every step."""
    if any(rate for name, rate in mixer.encoder.model.config.to_dict().items() if name.endswith("layerdrop")):
        return True
    logits = mixer.eval()(**{name: value for name, value in batch.items() if name != "labels"})["logits"]
    learning = [parameter for parameter in mixer.parameters() if parameter.requires_grad]
    return any(gradient is None for gradient in torch.autograd.grad(logits.sum(), learning, allow_unused=True))


class Progress(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = progress("Training", "step", state.max_steps, state.global_step)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
