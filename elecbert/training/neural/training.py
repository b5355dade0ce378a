"""Training a neural family, in one process or several."""

import gc
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from accelerate import PartialState
from scipy.special import logit
from transformers import set_seed

from elecbert.common.console import note
from elecbert.common.messages import Message, Option
from elecbert.evaluation.metrics import scored_against
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import best_device, resolve_precision
from elecbert.models.transformer.runtime import forked_random_state, neural_runtime
from elecbert.training.job import FittedModel, TrainingJob
from elecbert.training.neural.arguments import check_setup
from elecbert.training.neural.checkpoints import newest_checkpoint
from elecbert.training.neural.initialization import load_pretrained, new_network
from elecbert.training.neural.lora import adapted
from elecbert.training.neural.masked_language import continue_pretraining
from elecbert.training.neural.trainer import FineTuner
from elecbert.training.recipes.sections import NetworkRecipe, NeuralRecipe, TransformerRecipe


def train_transformer(job: TrainingJob[TransformerRecipe]) -> FittedModel:
    data, recipe = job.data, job.recipe
    # Most of a post's many labels are absent, and a head at zero would spend its first steps learning just that.
    is_skewed = data.multi_label and recipe.rebalance == "none"
    biases = logit(data.train.class_shares()[:, 1].clip(1e-3, 1 - 1e-3)) if is_skewed else 0
    load = partial(load_pretrained, recipe, data.classes, reads_target=data.reads_target, biases=biases)
    return train_neural(job, load)


def train_network(job: TrainingJob[NetworkRecipe]) -> FittedModel:
    return train_neural(job, partial(new_network, job.recipe, job.data, job.preparation))


@neural_runtime
def train_neural(job: TrainingJob[NeuralRecipe], new_encoder: Callable[[], Encoder]) -> FittedModel:
    check_setup(job.recipe)
    device = best_device(job.recipe.device)
    precision = resolve_precision(job.recipe.precision, device, favour_speed=True)
    recipe = job.recipe.model_copy(update={"precision": precision})
    with forked_random_state(device):
        set_seed(recipe.seed)
        encoder = new_encoder()
        encoder.preparation = job.preparation
        rank = recipe.lora_rank if isinstance(recipe, TransformerRecipe) else None
        with adapted(encoder, rank) if rank else nullcontext():
            fitted = _fit(encoder, replace(job, recipe=recipe))
    if device.type == "cuda":  # the Trainer is full of cycles, and holds the optimiser's state and the graphs
        gc.collect()
        torch.cuda.empty_cache()
    return fitted


def _fit(encoder: Encoder, job: TrainingJob[NeuralRecipe]) -> FittedModel:
    data, recipe, processes = job.data, job.recipe, PartialState()
    checkpoint = newest_checkpoint(job.checkpoints, f"{job.fingerprint} {recipe.step_limit(processes.device.type)}")
    if isinstance(recipe, TransformerRecipe) and recipe.mlm_steps and not checkpoint:  # a checkpoint holds its result
        continue_pretraining(encoder, data, recipe, job.checkpoints / "masked-language", job.fingerprint)
    tuner = FineTuner(encoder, data, recipe, job.checkpoints)
    doing = f"Fine-tuning {recipe.base_model}" if recipe.base_model else f"Training a {recipe.family}"
    note(
        f"{doing} on {len(data.train.labels):,} posts ({len(tuner.examples):,} examples after "
        f"{'augmenting and ' * recipe.augment}rebalancing: {recipe.rebalance}), {tuner.args.max_steps:,} steps, "
        f"{processes.device.type}, {recipe.precision}, {'unpadded' if encoder.unpadded else 'padded'}.\n"
        f"Validating on {len(data.validation.labels):,} posts, {scored_against(data.validation.sources)}."
    )
    if not recipe.max_steps and tuner.args.max_steps == recipe.step_limit(processes.device.type):
        stops = "On a CPU this recipe stops at {:,} steps. Give {} to train for whole epochs."
        note(Message(stops, recipe.cpu_max_steps, Option("epochs")))
    epochs, best = tuner.fit(checkpoint)
    processes.wait_for_everyone()  # before the first clears away the checkpoint that the others are loading
    labels = tuner.examples.label
    report = {
        "epochs": epochs,
        "rebalanced_rows": data.by_class(labels.sum(axis=0) if data.multi_label else np.bincount(labels)),
        "question": encoder.question,
        "processes": processes.num_processes,
        "unpadded": encoder.unpadded,
    }
    return FittedModel(encoder.save, best, recipe, report)
