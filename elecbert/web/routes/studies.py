"""Studies: their files and settings, their estimate, and their results."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from flask import Blueprint, Response, abort

from elecbert import synthetic
from elecbert.common.errors import ElecbertError
from elecbert.common.parallel import own_cores
from elecbert.estimation.vote_share import load_contest
from elecbert.study.folder import Study
from elecbert.web.forms import Changes, Estimate, ModelChoice, ReportOptions, form
from elecbert.web.routes.description import described, listed
from elecbert.web.routes.downloads import study_download
from elecbert.web.routes.uploads import sent_files
from elecbert.web.storage.catalogue import Entry
from elecbert.web.storage.jobs import Json
from elecbert.web.work.costs import downloads_for, expected_seconds
from elecbert.web.work.inputs import Inputs
from elecbert.web.work.inspecting import inspect_inputs
from elecbert.web.work.upload import extension_of
from elecbert.web.workbench import Workbench, basis_of

_INSPECTIONS_KEPT = 64


def study_routes(bench: Workbench) -> Blueprint:
    routes, catalogue = Blueprint("studies", __name__, url_prefix="/api/studies"), bench.catalogue

    @contextmanager
    def editing(study_id: str) -> Iterator[Entry]:
        with catalogue.editing(catalogue[study_id].id) as entry:
            entry.expires = None
            yield entry

    def kept(study_id: str) -> Entry:
        with editing(study_id) as entry:
            return entry

    def refuse_while_busy(study_id: str) -> None:
        if bench.jobs.is_busy(study_id):
            abort(409, "This study is being worked on. Wait, or cancel that.")

    @routes.get("")
    def index() -> Json:
        return {"studies": [listed(bench, entry) for entry in catalogue]}

    @routes.post("")
    def create() -> tuple[Json, int]:
        files = sent_files(bench.limits)
        name = files[0][0]
        return show(bench.add_files(catalogue.create(name[: -len(extension_of(name))] or name), files).id), 201

    @routes.post("/sample")
    def create_sample() -> tuple[Json, int]:
        with synthetic.POSTS.open("rb") as posts:
            entry = catalogue.create("Synthetic sample", is_sample=True)
            return show(bench.add_files(entry, [("synthetic-sample.csv", posts)]).id), 201

    @routes.get("/<study_id>")
    def show(study_id: str) -> Json:
        return described(bench, catalogue[study_id])

    @routes.patch("/<study_id>")
    def change(study_id: str) -> Json:
        changes = form(Changes)
        with editing(study_id) as entry:
            entry.name = changes.name or entry.name
            entry.settings = changes.settings.model_dump(mode="json") if changes.settings else entry.settings
        return show(study_id)

    @routes.delete("/<study_id>")
    def delete(study_id: str) -> Json:
        bench.delete(catalogue[study_id])
        return {}

    @routes.post("/<study_id>/files")
    def add_files(study_id: str) -> Json:
        if not (entry := kept(study_id)).files:
            raise ElecbertError("This study was made on the command line. For other posts, start a new study.")
        return show(bench.add_files(entry, sent_files(bench.limits)).id)

    @routes.delete("/<study_id>/files/<path:place>")
    def remove_file(study_id: str, place: str) -> Json:
        refuse_while_busy(study_id)
        with editing(study_id) as entry:
            if place not in entry.files or len(entry.files) == 1:
                raise ElecbertError("A study keeps at least one file. Add another first, or delete the study.")
            del entry.files[place]
        (entry.folder / place).unlink(missing_ok=True)
        return show(study_id)

    @routes.post("/<study_id>/tables/<any(results, prior):kind>")
    def set_table(study_id: str, kind: str) -> Json:
        place = bench.keep(catalogue[study_id], *sent_files(bench.limits)[0])
        with editing(study_id) as entry:
            entry.tables[kind] = place
        return show(study_id)

    @routes.delete("/<study_id>/tables/<any(results, prior):kind>")
    def remove_table(study_id: str, kind: str) -> Json:
        with editing(study_id) as entry:
            entry.tables.pop(kind, None)
        return show(study_id)

    @lru_cache(_INSPECTIONS_KEPT)
    def inspected(study_id: str, _key: str) -> Json:
        return bench.reader.call(inspect_inputs, Inputs.of(catalogue[study_id], bench.limits))

    @routes.get("/<study_id>/inspection")
    def inspection(study_id: str) -> Json:
        entry = catalogue[study_id]
        own_posts = not entry.files and Study(entry.folder).manifest.inputs
        return inspected(study_id, json.dumps([basis_of(entry), own_posts]))

    @routes.get("/<study_id>/models")
    def models(study_id: str) -> Json:
        """What an estimate would download, and about how long it would take."""
        teacher, found = bench.offers.teacher, inspection(study_id)["posts"]
        languages, mentions = found.get("languages", {}), sum(found.get("mentions", {}).values())
        seconds = expected_seconds(teacher, languages, mentions, own_cores())
        return bench.reader.call(downloads_for, teacher, languages) | {"seconds": seconds}

    @routes.post("/<study_id>/estimate")
    def estimate(study_id: str) -> tuple[Json, int]:
        entry, order = kept(study_id), form(Estimate)
        load_contest((inputs := Inputs.of(entry, bench.limits)).election)
        inputs.check_tables()
        bench.offers.run_options(order)  # refuses a model that is not on offer
        bench.start(entry, "estimate", order=order.model_dump())
        return show(study_id), 202

    @routes.post("/<study_id>/report")
    def report(study_id: str) -> tuple[Json, int]:
        bench.start(kept(study_id), "report", order=form(ReportOptions).model_dump(mode="json", exclude_defaults=True))
        return show(study_id), 202

    @routes.post("/<study_id>/labelled")
    def label_files(study_id: str) -> tuple[Json, int]:
        entry, name = kept(study_id), form(ModelChoice).model
        if not entry.files:
            raise ElecbertError("This study was made on the command line, and the app does not have its files.")
        bench.offers.for_study(name, entry.folder)
        has_report = "report" in Study(entry.folder).manifest.stages
        bench.start(entry, "labelled", order={"model": name}, with_report=len(entry.files) == 1 and not has_report)
        return show(study_id), 202

    @routes.post("/<study_id>/cancel")
    def cancel(study_id: str) -> Json:
        bench.jobs.cancel(catalogue[study_id].id)
        return show(study_id)

    @routes.get("/<study_id>/downloads/<kind>")
    def download(study_id: str, kind: str) -> Response:
        return study_download(bench, catalogue[study_id], kind)

    return routes
