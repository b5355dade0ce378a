"""`elecbert train` and scripts/finetune.py."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Unpack

from xxhash import xxh3_128_hexdigest

from elecbert import synthetic
from elecbert.common.api import public
from elecbert.common.console import is_main_process, note
from elecbert.common.errors import ElecbertError
from elecbert.common.files import PathLike, exclusive
from elecbert.common.processes import process_count
from elecbert.data.options import ReadOptions, split_options
from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.posts import Posts
from elecbert.evaluation.metrics import majority_baseline
from elecbert.evaluation.multi_label_metrics import multi_label_baseline
from elecbert.models.folder import weights_stamp
from elecbert.models.options import ChatOptions, ChatSettings, refuse_if_capped
from elecbert.study.arguments import takes_study
from elecbert.text.preparation import Preparation
from elecbert.training.data.multi_label import read_multi_label_data
from elecbert.training.data.rows import TrainingData
from elecbert.training.data.single_label import read_training_data
from elecbert.training.families import FAMILIES
from elecbert.training.job import TrainingJob
from elecbert.training.output_folder import OutputFolder
from elecbert.training.publishing.hub import check_access, publish
from elecbert.training.publishing.languages import language_record
from elecbert.training.publishing.privacy import public_sources
from elecbert.training.publishing.revisions import origin_record
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.keywords import RecipeSettings
from elecbert.training.recipes.loading import RecipeLike, load_recipe
from elecbert.training.recipes.preparation import preparation_of
from elecbert.training.recipes.sections import NeuralRecipe
from elecbert.training.results import Trained
from elecbert.training.students import student_for

DEFAULT_OUT = "runs/model"


class TrainSettings(RecipeSettings, ChatSettings, ReadOptions, total=False):
    """Keys of the recipe, the options of a chat model that labels the posts, and reading options."""


@public
@takes_study("label")
def train(
    data: PostsLike = None,
    out: PathLike = DEFAULT_OUT,
    *,
    config: RecipeLike | None = None,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    overwrite: bool = False,
    reuse: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    **settings: Unpack[TrainSettings],
) -> Trained:
    """Train a model of any family. Keys of the recipe that are given here override `config`.

    With `reuse`, a model in `out` from the same data and recipe is the answer, and nothing is trained.
    """
    options, overrides = split_options(settings)
    chat, overrides = ChatOptions.among(overrides)
    recipe = load_recipe(config, **overrides)
    folder = OutputFolder(Path(out).expanduser())
    # A run killed while tidying up has left both a model and its checkpoints.
    reuse = reuse or (folder.checkpoints.exists() and not overwrite)
    folder.check_free(overwrite=overwrite or reuse)
    if data is None:
        note("No posts were given: training on the bundled synthetic sample. Its scores are evidence of nothing.")
    posts = Posts(
        synthetic.POSTS if data is None else data,
        options,
        election=Election.load(election) if election else None,
        about=about,
        class_columns=["label"],
        out=folder.path.resolve(),
    )
    check_machine(recipe)
    preparation = preparation_of(recipe)
    read = read_multi_label_data if recipe.task == "emotions" else read_training_data
    rows = read(posts, recipe, chat.caching_in(folder.path.resolve().parent), chat.cache or folder.checkpoints)
    refuse_if_capped(posts.row_counts.left_out)
    recipe = recipe if overrides.get("model") else student_for(recipe, rows.train.texts)
    if push_to_hub:
        check_access(push_to_hub, public=public)

    trained = folder.finished(_fingerprint(rows, recipe, preparation)) if reuse else None
    if trained:
        note(f"{out} already holds the model from this data and recipe.")
    else:
        folder.check_free(overwrite=overwrite)
        trained = train_and_save(rows, posts.row_counts, recipe, preparation, folder)
    if is_main_process():
        folder.clear_checkpoints()
        if push_to_hub:
            trained.url = publish(folder.path, push_to_hub, public=public).url
    return trained


def check_machine(recipe: Recipe) -> None:
    """Refuses a recipe that cannot be trained here, which should be known before any post is labelled."""
    if process_count() > 1 and not FAMILIES[recipe.family].distributed:
        raise ElecbertError(f"{recipe.family} trains in one process.", "Run `train` without a launcher.")
    if isinstance(recipe, NeuralRecipe):
        from elecbert.training.neural.arguments import check_setup

        check_setup(recipe)


def _fingerprint(data: TrainingData, recipe: Recipe, preparation: Preparation) -> str:
    base = recipe.base_model and weights_stamp(recipe.base_model)
    parts = (recipe.model_dump(), preparation, data.digest, base, process_count())
    return xxh3_128_hexdigest(repr(parts).encode())


def train_and_save(
    data: TrainingData,
    row_counts: RowCounts,
    recipe: Recipe,
    preparation: Preparation,
    folder: OutputFolder,
    spellings: list[Any] | None = None,
) -> Trained:
    """`spellings` gives the user's own label for each class, where predictions are to be given in those."""
    fingerprint = _fingerprint(data, recipe, preparation)
    with exclusive(folder.checkpoints, folder.path) if is_main_process() else nullcontext():
        started = time.monotonic()
        fitted = FAMILIES[recipe.family].train(TrainingJob(data, recipe, preparation, folder.checkpoints, fingerprint))
        class_counts = data.by_class(data.train.class_counts())
        report: dict[str, Any] = {"rebalanced_rows": class_counts} | fitted.report
        trained = Trained(
            **vars(row_counts),
            **report,
            best=fitted.scores,
            model=str(folder.path),
            family=recipe.family,
            classes=list(data.classes),
            train_rows=class_counts,
            train_label_sources=data.train.sources,
            validation_label_sources=data.validation.sources,
            majority=(multi_label_baseline if data.multi_label else majority_baseline)(
                data.validation.labels, data.classes
            ),
            synthetic=synthetic.holds(text.as_py() for text in data.train.texts),
            seconds=round(time.monotonic() - started, 1),
        )
        provenance = {"fingerprint": fingerprint} | _provenance(data, recipe, trained)
        if is_main_process():
            folder.save(data, fitted, trained, provenance | ({"spellings": spellings} if spellings else {}))
    return trained


def _provenance(data: TrainingData, recipe: Recipe, trained: Trained) -> dict[str, Any]:
    common: dict[str, Any] = {
        "label_sources": public_sources(trained.train_label_sources),
        "classes": trained.classes,
        "question": trained.question,
        "tokenizer_files": [],
        **language_record(recipe, data.train.texts),
        **origin_record(recipe),
    }
    if data.multi_label:
        return common | {"thresholds": [scores["threshold"] for scores in trained.best["per_class"].values()]}
    return common | {"class_shares": data.train.class_shares().tolist(), "decision": recipe.decision}
