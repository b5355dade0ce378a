"""For programs: upload one file, have every post classified, and download it. Each upload is a study with one file."""

from flask import Blueprint, Response, abort

from elecbert import synthetic
from elecbert.web.forms import Order, Reading, form
from elecbert.web.routes.downloads import labeled_download
from elecbert.web.routes.uploads import sent_files
from elecbert.web.storage.catalogue import Entry
from elecbert.web.storage.jobs import Json
from elecbert.web.work.inputs import uploads_of
from elecbert.web.work.upload import Upload
from elecbert.web.workbench import Workbench


def job_routes(bench: Workbench) -> Blueprint:
    routes, catalogue = Blueprint("jobs", __name__, url_prefix="/api/jobs"), bench.catalogue

    def with_a_file(job_id: str) -> Entry:
        entry = catalogue[job_id]
        return entry if entry.files else abort(404, "This study was not made from an upload.")

    @routes.post("")
    def upload() -> tuple[Json, int]:
        name, content = sent_files(bench.limits)[0]
        entry = bench.add_files(catalogue.create(name, expires=bench.limits.expiry()), [(name, content)])
        return status(entry.id), 201

    @routes.post("/sample")
    def sample() -> tuple[Json, int]:
        with synthetic.POSTS.open("rb") as posts:
            entry = catalogue.create("synthetic-sample.csv", expires=bench.limits.expiry(), is_sample=True)
            return status(bench.add_files(entry, [(entry.name, posts)]).id), 201

    @routes.get("/<job_id>")
    def status(job_id: str) -> Json:
        entry, job = with_a_file(job_id), bench.jobs.latest(job_id, "labelled")
        done = bench.jobs.latest(job_id, "labelled", "done")
        return {
            "id": entry.id,
            "name": next(iter(entry.files.values())),
            "expires": entry.expires,
            "is_sample": entry.is_sample,
            "state": "uploaded" if not job else "interrupted" if job.state == "cancelled" else job.state,
            "order": job.request["order"] if job else {},
            "error": job and job.error,
            "result": done and done.result,
            "ahead": bench.jobs.ahead_of(job) if job else 0,
            "progress": job.progress if job and job.state == "running" else None,
        }

    @routes.delete("/<job_id>")
    def delete(job_id: str) -> Json:
        bench.delete(with_a_file(job_id))
        return {}

    @routes.post("/<job_id>/preview")
    def preview(job_id: str) -> Json:
        first = uploads_of(with_a_file(job_id), bench.limits)[0]
        return bench.reader.call(Upload.preview, first, form(Reading).options())

    @routes.post("/<job_id>/start")
    def start(job_id: str) -> tuple[Json, int]:
        entry, order = with_a_file(job_id), form(Order)
        model, settings = bench.offers[order.model].name, order.as_settings()
        settings.contest()  # refuses candidates who make no election
        entry.settings = settings.model_dump(mode="json")
        bench.start(entry, "labelled", order=order.model_dump(mode="json") | {"model": model}, with_report=True)
        with catalogue.editing(job_id) as stored:
            stored.settings = entry.settings
        return status(job_id), 202

    @routes.get("/<job_id>/<kind>")
    def download(job_id: str, kind: str) -> Response:
        return labeled_download(bench, with_a_file(job_id), kind)

    return routes
