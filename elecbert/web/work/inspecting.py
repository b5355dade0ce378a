"""What the first step shows. A part that cannot be made gives its error, so that the others can help to correct it."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from elecbert.analysis.inspection import inspect_posts
from elecbert.common.errors import ElecbertError
from elecbert.election.posts import Posts
from elecbert.estimation.options import ShareSettings
from elecbert.web.wording import in_plain_words
from elecbert.web.work.diagnosis import diagnosed
from elecbert.web.work.inputs import Inputs


def inspect_inputs(inputs: Inputs) -> dict[str, Any]:
    def attempt(make: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
        try:
            return make(*arguments)
        except ElecbertError as error:
            return {"error": in_plain_words(error, [inputs.folder])}

    return {
        "previews": [attempt(upload.preview, inputs.reading) for upload in inputs.uploads],
        "posts": attempt(_posts, inputs),
        "tables": {kind: attempt(_table, inputs, kind) for kind in ("results", "prior") if kind in inputs.tables},
    }


def _posts(inputs: Inputs) -> dict[str, Any]:
    posts = Posts(inputs.sources(), inputs.reading_aside(), election=inputs.election, class_columns=["label"])
    return asdict(inspect_posts(posts)) | {"rejects": None}


def _table(inputs: Inputs, kind: str) -> dict[str, Any]:
    if not (election := inputs.election):
        raise ElecbertError("Name the candidates, so that this can be read.")
    inputs.check_tables()
    settings = ShareSettings(**{key: value for key, value in inputs.tables.items() if key.startswith(kind)})
    with diagnosed(Path(inputs.tables[kind])):
        specification = settings.specification(election, {})
    table = specification.result if kind == "results" else specification.prior
    assert table
    return {"shares": dict(zip(election.names, (100 * table.national / table.national.sum()).tolist(), strict=True))}
