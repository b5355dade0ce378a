"""`elecbert predict`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import POLARITY
from elecbert.config import Precision
from elecbert.election import Election, ElectionLike
from elecbert.errors import ElecbertError, plain_errors
from elecbert.files import PathLike
from elecbert.models.classifier import Predictor, load_classifier
from elecbert.posts.columns import is_blank, with_column
from elecbert.posts.judging import Judged, judge_posts
from elecbert.posts.options import ReadOptions
from elecbert.posts.sources import PostsLike
from elecbert.posts.table import Posts
from elecbert.posts.writing import Writer


@plain_errors()
def predict(
    posts: PostsLike,
    model: PathLike,
    out: PathLike | None = None,
    *,
    election: ElectionLike | None = None,
    about: str | Sequence[str] | None = None,
    wide: bool = False,
    spreadsheet: bool = False,
    class_map: str | Mapping[str, str | None] | None = None,
    batch_size: int | None = None,
    precision: Precision = "auto",
    **options: Unpack[ReadOptions],
) -> Judged:
    """Add `prediction` and `p_<class>`, keeping the rows in order."""
    reader = Posts(posts, options, election=Election.load(election) if election else None, about=about, out=out)
    writer = Writer(out, spreadsheet=spreadsheet)
    if writer.path and writer.path.suffix == ".json" and writer.path.resolve().parent == Path(model).resolve():
        raise ElecbertError(f"{out} could replace a file of the model's. Write it outside {model}.")
    classifier = load_classifier(
        model, election=reader.election, class_map=class_map, batch_size=batch_size, precision=precision
    )
    predictor = Predictor(classifier, writer.work_folder)
    columns = [f"p_{name}" for name in classifier.classes]
    # An earlier model's probabilities for other classes would pass for this one's.
    stale = {f"p_{name}" for name in POLARITY} - set(columns)

    def add_predictions(table: pa.Table) -> pa.Table:
        predictions, probabilities = predictor(table)
        empty = is_blank(table["text"])
        reader.leave_out("empty", table.filter(empty))
        reader.leave_out("not English", table.filter(pc.and_not(pc.is_null(predictions), empty)))
        table = with_column(table.drop_columns(list(stale & {*table.column_names})), "prediction", predictions)
        for column, values in zip(columns, probabilities.round(6).T, strict=True):
            table = with_column(table, column, pa.array(values, mask=np.isnan(values)))
        return table

    return judge_posts(
        reader, writer, add_predictions, name=classifier.name, columns=["prediction", *columns], wide=wide
    )
