"""When coders have labelled enough.

The rule looks only at the width of the intervals. Stopping as soon as somebody leads would find a lead too often.
"""

from dataclasses import dataclass

from elecbert.estimation.vote_share import voteshare
from elecbert.study.folder import Study


@dataclass(frozen=True)
class LabelingProgress:
    """Shares are in percent and widths in points. `width` is that of the widest interval."""

    labels: int
    shares: dict[str, float]
    intervals: dict[str, list[float]]
    width: float
    wanted_width: float
    more_labels_needed: int | None  # None if labelling every post would not do

    @property
    def is_enough(self) -> bool:
        return self.width <= self.wanted_width


def labeling_progress(study: Study, wanted_width: float) -> LabelingProgress | None:
    """What `voteshare` gives for the study as it stands. None until it has gold labels."""
    if not (gold := study.gold_sample()):
        return None
    share = voteshare(study, gold=gold, width=wanted_width, by=[], topics=False, compare=False)
    assert share.gold
    width = max(high - low for low, high in share.intervals.values())
    return LabelingProgress(
        share.gold.labels, share.shares, share.intervals, width, wanted_width, share.gold.more_labels_needed
    )
