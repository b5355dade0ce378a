"""What to ask a model that answers whatever it is asked, when the user does not say."""

from collections.abc import Callable
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import is_stance
from elecbert.data.tables import is_blank
from elecbert.election.posts import Posts


def task_of_labels(
    posts: Posts, chosen: Callable[[pa.Table], pa.Table] = lambda table: table
) -> Literal["sentiment", "stance"] | None:
    """`chosen` leaves in each batch the labels that count."""
    for table in map(chosen, posts.again()):
        if "label" not in table.column_names:
            if len(posts.sources) == 1:
                break
            continue
        # "Neutral" and "none" are used for both, and do not tell.
        if sides := set(pc.unique(table["label"]).to_pylist()) - {None, "neutral", "none"}:
            return "stance" if is_stance(sides) else "sentiment"
    return None


def usual_task(
    posts: Posts, chosen: Callable[[pa.Table], pa.Table] = lambda table: table
) -> Literal["sentiment", "stance"]:
    """That of the posts' own labels; else stance if they have targets, since sentiment is not support."""
    if task := "label" in posts.class_columns and task_of_labels(posts, chosen):
        return task
    if posts.election:
        return "stance"
    first = next(iter(posts.again()))
    return "stance" if "target" in first.column_names and not pc.all(is_blank(first["target"])).as_py() else "sentiment"
