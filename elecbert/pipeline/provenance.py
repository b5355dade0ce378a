"""What a run records for those who would repeat it: its commands, its files, its teacher's revision and its seed."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from elecbert.estimation.stats.sampling import TEACHER_SEED
from elecbert.pipeline.plan import Plan
from elecbert.reporting.replication.commands import STUDY, Commands
from elecbert.reporting.replication.record import commands_of
from elecbert.study.folder import Study
from elecbert.training.publishing.revisions import labeler_revisions


def run_commands(study: Study, origin: Study | None, plan: Plan, given: Mapping[str, Any], overwrite: bool) -> Commands:
    """`given` are the arguments of `run`. A run that builds on a study needs that study's commands before its own."""
    # As the recipe has them, since a keyword may be a loaded model, or name a tracker's project.
    own = {key: value for key, value in plan.recipe.model_dump(mode="json").items() if key in given and key != "limit"}
    options = dict(given) | {key: ",".join(value) if isinstance(value, list) else value for key, value in own.items()}
    if origin:
        commands = commands_of(origin, "run", {})
        commands.add("run", [STUDY], options | {"overwrite": overwrite or origin is not study})
        return commands
    hashes = [one["sha256"] for one in plan.inputs]
    keeps_student = "train" in study.manifest.stages and not overwrite
    keeps_gold = plan.settings.gold is not None and "gold" not in given
    is_sequel = hashes == study.manifest.input_hashes and (keeps_student or keeps_gold)
    commands = commands_of(study, "run", {}) if is_sequel else Commands()
    names = commands.name_posts(plan.sources, hashes)
    commands.add("run", names, options | {"out": STUDY, "overwrite": overwrite and is_sequel})
    return commands


def run_provenance(plan: Plan, commands: Commands, learned_from: str | None) -> dict[str, Any]:
    """`learned_from` names any gold labels that the teacher was fitted to."""
    return {
        "commands": commands.lines,
        "files": commands.files,
        "versions": {"python": platform.python_version(), "numpy": version("numpy")},
        "revisions": labeler_revisions(plan.recipe.labeler),
        "teacher_seed": TEACHER_SEED,
        "teacher_learned_from": learned_from,
    }
