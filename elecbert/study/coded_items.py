"""A sample's posts with their coders' labels, and which of those labels are the study's gold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from elecbert.study.labels import LabelStore, sample_row

# Fewer would replace a classifier's estimate with one that says next to nothing.
FEWEST_GOLD_POSTS = 20


@dataclass(frozen=True)
class Item:
    id: int
    post_id: str
    target: str
    text: str


@dataclass
class CodedItem:
    item: Item
    design: str  # JSON: the other columns that `sample` wrote
    labels: dict[str, str] = field(default_factory=dict)  # by coder, the earliest first
    skipped_by: list[str] = field(default_factory=list)
    settled: str | None = None
    was_assigned: bool = False  # to any coder, in this sample or an earlier one
    # Whether coding has come as far as this post. A label from an earlier sample waits until then, because that
    # sample could not draw all the posts that this one can.
    is_reached: bool = False

    @property
    def is_disputed(self) -> bool:
        return len(set(self.labels.values())) > 1

    @property
    def label(self) -> str | None:
        """The settled label, or else the first coder's."""
        return self.settled or next(iter(self.labels.values()), None)

    def row(self, label: str | None) -> dict[str, Any]:
        return sample_row(vars(self.item) | {"label": label}, self.design)


def coded_items(store: LabelStore, sample: int) -> list[CodedItem]:
    query = "select id, post_id, target, text, design from draws join items on item = id"
    rows = store.rows(f"{query} where sample = ? order by position", sample)
    drawn = [CodedItem(Item(*row[:4]), row["design"]) for row in rows]
    assignments = defaultdict(list)
    for row in store.rows("select * from assignments order by changed"):
        assignments[row["item"]].append(row)
    settled = {row["item"]: row["label"] for row in store.rows("select item, label from settlements")}
    for coded in drawn:
        own = assignments[coded.item.id]
        coded.labels = {row["coder"]: row["label"] for row in own if row["state"] == "labelled"}
        coded.skipped_by = [row["coder"] for row in own if row["state"] == "skipped"]
        coded.settled = settled.get(coded.item.id)
        coded.was_assigned, coded.is_reached = bool(own), any(row["sample"] == sample for row in own)
    for coded in takewhile(lambda coded: coded.was_assigned, drawn):
        coded.is_reached = True
    return drawn


def labelled_rows(items: Sequence[CodedItem]) -> list[dict[str, Any]]:
    """Rows as `sample` writes them, filled in: one for each coder's label, and an empty one for a skipped post.

    Once a disagreement has been settled, each post has one row. With the settled posts alone cut down to one label,
    the coders would seem never to have disagreed.
    """
    reached = [coded for coded in items if coded.is_reached and (coded.label or coded.skipped_by)]
    one_each = any(coded.settled for coded in reached)
    return [
        coded.row(label)
        for coded in reached
        for label in ([coded.label] if one_each or not coded.labels else coded.labels.values())
    ]


def gold_rows(items: Sequence[CodedItem]) -> list[dict[str, Any]]:
    """`labelled_rows`, once there are enough of them to give a share."""
    labels = [coded.label for coded in items if coded.is_reached and coded.label]
    return labelled_rows(items) if len(labels) >= FEWEST_GOLD_POSTS and set(labels) != {"neutral"} else []
