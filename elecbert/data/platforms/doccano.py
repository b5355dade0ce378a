"""doccano's JSON Lines for text classification, in which a post's labels are a list."""

from elecbert.data.platforms.paths import Record
from elecbert.data.platforms.shape import Shape


def _posts(example: Record) -> list[Record]:
    labels = example["label" if isinstance(example.get("label"), list) else "labels"]
    # Joined as in doccano's CSV, so that several labels are refused where one is needed.
    post = example | {"label": "#".join(map(str, labels)) or None}
    # An imported `label_source` would pass these labels off as a model's.
    return [post | {"label_source": None} if "label_source" in post else post]


SHAPES = (
    Shape(
        "doccano",
        signs=(("label[]", "id", "text"), ("label[]", "id", "data"), ("labels[]", "doc_id", "text")),
        fields={"id": ("post_id", "id", "doc_id"), "text": ("text", "data"), "label": ("label",)},
        posts=_posts,
        redundant=("Comments", "labels"),
        is_labeling_tool=True,
    ),
)
