"""Classifying every post of the uploaded files, and writing each file back with its labels."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import elecbert
from elecbert.common.errors import ElecbertError
from elecbert.data.columns.names import usual_names
from elecbert.data.options import ReadOptions
from elecbert.data.parsing.strings import name_key
from elecbert.data.rejects import Rejects
from elecbert.data.sources import Source
from elecbert.data.tables import as_text, with_column
from elecbert.data.writing.writer import Writer
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_target
from elecbert.election.wide import column_per_target
from elecbert.web.models import Model
from elecbert.web.storage.jobs import Progress
from elecbert.web.wording import in_plain_words
from elecbert.web.work.downloads import write_downloads, zip_figures
from elecbert.web.work.inputs import Inputs
from elecbert.web.work.upload import Upload, sheet_of

RESULTS = "results"

_ROW = "elecbert row"
_STEPS, _FEWEST_ROWS_A_STEP = 100, 128
_BROKEN_ROWS_NAMED = 5


def label_files(inputs: Inputs, model: Model, with_report: bool, tell: Progress) -> dict[str, Any]:
    """The results of an earlier job stay whole until these are. A second file's downloads end in -2, and so on."""
    results, draft = inputs.folder / RESULTS, inputs.folder / f".{RESULTS}.draft"
    shutil.rmtree(draft, ignore_errors=True)
    rows, downloads, notes = 0, dict[str, str](), list[str]()
    try:
        for number, upload in enumerate(inputs.uploads, 1):
            folder = draft / str(number) if number > 1 else draft
            folder.mkdir()
            count, files, said = _label_file(upload, inputs, model, folder, with_report and number == 1, tell)
            suffix, prefix = f"-{number}" * (number > 1), f"{upload.name}: " * (len(inputs.uploads) > 1)
            downloads |= {kind + suffix: str((folder / name).relative_to(draft)) for kind, name in files.items()}
            rows, notes = rows + count, notes + [prefix + note for note in said]
        shutil.rmtree(results, ignore_errors=True)
        draft.rename(results)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return {"rows": rows, "downloads": downloads, "notes": notes}


def _label_file(
    upload: Upload, inputs: Inputs, model: Model, folder: Path, with_report: bool, tell: Progress
) -> tuple[int, dict[str, str], list[str]]:
    tell(step="Reading the file", done=None, total=None)
    options, election, rejects = inputs.reading, inputs.election, upload.rejects()
    tables, notes = _with_the_text(list(upload.tables(options, rejects)), options)
    rows, predicted = sum(map(len, tables)), folder / "predicted.parquet"

    idle = _idle_targets(tables, election) if election else []
    notes += [f"The column “{name}” names no candidate, so the texts say whom the posts are about" for name in idle]
    hidden = {*idle, *_earlier_predictions(tables, election)} - {options.get("text_column", "")}
    source = Source(upload.name, lambda _: _in_steps(tables, hidden, max(rows // _STEPS, _FEWEST_ROWS_A_STEP)))
    posts = Posts(source, options, election=election, every_row=True, out=predicted)
    tell(step="Loading the model")
    labels = _classify(posts, model, predicted, lambda done: tell(step="Labelling", done=done, total=rows))

    tell(step="Writing your file", done=None, total=None)
    downloads, said = write_downloads(upload, options, tables, labels, folder)
    notes += [*said, *_broken_rows(rejects)]
    notes += [f"Not labelled, {why}: {count:,}" for why, count in posts.row_counts.left_out.items()]
    if with_report:
        tell(step="Drawing the report")
        try:
            downloads |= _write_report(predicted, upload.name, model, election)
        except ElecbertError as error:  # the labels are still worth having
            notes.append(f"There is no report. {in_plain_words(error, [inputs.folder, *model.folders])}")
    predicted.unlink()
    return rows, downloads, notes


def _write_report(predicted: Path, title: str, model: Model, election: Election | None) -> dict[str, str]:
    page, figures = predicted.with_name("report.html"), predicted.with_name("figures.zip")
    report = elecbert.report(predicted, page, election=election, model=model.source, title=title, label_column="")
    zip_figures(Path(report.figures), figures)
    shutil.rmtree(report.figures)
    return {"report": page.name, "figures": figures.name}


def _classify(posts: Posts, model: Model, predicted: Path, tell: Callable[[int], None]) -> pa.Table:
    """Writes the predictions for the report, and returns the columns to add: a row for each of the upload's."""
    classify, labels, done = model.for_posts(posts), [], 0
    tell(done)
    with Writer(predicted) as writer:
        for table in posts:
            table = with_column(table, _ROW, pa.array(done + np.arange(len(table))))
            table = classify(
                row_per_target(table, posts.election) if classify.reads_target and posts.election else table
            )
            writer.write(table.drop_columns(_ROW))
            labels.append(_labels(table, classify.columns, posts.election))
            tell(done := done + len(labels[-1]))
    return pa.concat_tables(labels)


def _labels(predicted: pa.Table, columns: tuple[str, ...], election: Election | None) -> pa.Table:
    if not election:
        return predicted.select(columns)
    # Folded by row and not by post, so that a file which repeats a post keeps each of its rows.
    wide = column_per_target(with_column(predicted, "post_id", predicted[_ROW]), election, columns)
    return wide.select([*columns, *(f"{column}_{name}" for name in election.names for column in columns)])


def _idle_targets(tables: list[pa.Table], election: Election) -> list[str]:
    """`target` often holds a class, and the page has no way to say that a column is not what it is called."""
    cells: dict[str, set[str]] = defaultdict(set)
    for table in tables:
        for name in table.column_names:
            if name_key(name) in usual_names({}, "target"):
                cells[name].update(filter(None, as_text(table[name]).unique().to_pylist()))
    return [name for name, values in cells.items() if values and not any(map(election.candidate_called, values))]


def _earlier_predictions(tables: list[pa.Table], election: Election | None) -> set[str]:
    """Columns that would pass for the chosen model's. Targets that an earlier run found count as the file's own."""
    ours = {"target_source", *(f"label_{name}" for name in (election.names if election else []))}
    names = {name for table in tables for name in table.column_names}
    return {name for name in names if name in ours or name_key(name) == "prediction" or name.startswith("prediction_")}


def _in_steps(tables: list[pa.Table], hidden: set[str], step: int) -> Iterator[pa.Table]:
    """A few rows at a time, so that progress shows."""
    for table in tables:
        table = table.select([name for name in table.column_names if name not in hidden])
        yield from (table.slice(start, step) for start in range(0, len(table), step))


def _with_the_text(tables: list[pa.Table], options: ReadOptions) -> tuple[list[pa.Table], list[str]]:
    """A sheet that lacks the chosen column is no reason to refuse the others."""
    column = options.get("text_column")
    usable = [table for table in tables if column in table.column_names or not sheet_of(table)] or tables
    used = set(map(sheet_of, usable))
    others = [sheet for sheet in dict.fromkeys(map(sheet_of, tables)) if sheet not in used]
    return usable, [f"The sheet “{sheet}” has no column “{column}”, and is left as it was" for sheet in others]


def _broken_rows(rejects: Rejects) -> list[str]:
    places = ", ".join(row["place"] for row in rejects.rows[:_BROKEN_ROWS_NAMED])
    more = " and more" * (len(rejects.rows) > _BROKEN_ROWS_NAMED)
    return [f"Broken, and not in your download: {len(rejects.rows):,} ({places}{more})"] * bool(rejects.rows)
