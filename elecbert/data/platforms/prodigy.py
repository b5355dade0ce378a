"""Prodigy's `db-out`, in which a label counts only if the annotator's `answer` accepts it."""

from elecbert.data.platforms.paths import Record
from elecbert.data.platforms.shape import Shape

_BOOKKEEPING = ("_input_hash", "_task_hash", "_timestamp", "_view_id", "_annotator_id", "_session_id")


def _posts(task: Record) -> list[Record]:
    # Beside a choice, `label` is only the heading of the card.
    labels = task["accept"] if isinstance(task.get("accept"), list) else [task.get("label") or ""]
    label = "#".join(map(str, labels)) if task["answer"] == "accept" else ""
    return [task | {"label": label or None}]


SHAPES = (
    Shape(
        "Prodigy",
        signs=(("_input_hash", "_task_hash", "answer", "text"),),
        fields={"text": ("text",), "label": ("label",)},
        posts=_posts,
        # An imported `label_source` would pass these labels off as a model's.
        redundant=("accept", "answer", "options", "config", "label_source", *_BOOKKEEPING),
        is_labeling_tool=True,
    ),
)
