"""The parts of labelling that read posts or a workbook."""

from pathlib import Path

from elecbert.common.errors import ElecbertError
from elecbert.estimation.coding.agreement import model_agreement
from elecbert.estimation.coding.sample import start_coding
from elecbert.estimation.coding.stopping import LabelingProgress, labeling_progress
from elecbert.estimation.coding.workbooks import hand_in
from elecbert.evaluation.metrics import Scores
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.web.work.upload import Upload


def draw(folder: Path) -> None:
    start_coding(Study(folder))


def measure(folder: Path, wanted_width: float) -> LabelingProgress | None:
    return labeling_progress(Study(folder), wanted_width)


def score_model(folder: Path, coding: Coding) -> Scores | None:
    return model_agreement(Study(folder), coding.items())


def take_workbook(folder: Path, coding: Coding, upload: Upload, coder: str | None) -> int:
    try:
        return hand_in(Study(folder), coding, upload.source(), coder)
    except ElecbertError as error:
        # The page's reading options are for the posts, and would not help here.
        if any(option.name == "label_map" for option in error.options):
            raise ElecbertError(error.problem, "Spell each label positive, neutral or negative.") from None
        raise
