"""The page and the API. A route checks what was asked and hands it on; every error is JSON in plain words."""

import json
import shutil
from typing import IO, Any

from flask import Flask, Response, abort, jsonify, request, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from elecbert import synthetic
from elecbert.common.config import AnySettings, validate
from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.web import limits
from elecbert.web.access import RESULT_POLICY, Access, with_safe_headers
from elecbert.web.forms import SAMPLE, Order, Reading, Texts, shipped_elections
from elecbert.web.jobs import Job, Jobs
from elecbert.web.labeling import RESULTS, label_upload
from elecbert.web.models import Offers
from elecbert.web.upload import Upload, extension_of, shown_name
from elecbert.web.wording import in_plain_words
from elecbert.web.worker import FAULT, Worker

Json = dict[str, Any]

# What a browser wraps around a file that it sends.
_ENVELOPE_BYTES = 4096


class App:
    def __init__(self, access: Access, offers: Offers, jobs: Jobs) -> None:
        self._access, self._offers, self._jobs = access, offers, jobs
        # Files are read only by workers, and a preview never waits for somebody else's job.
        self._previewer, self._labeller = Worker(), Worker()
        self.flask = flask = Flask(__name__)
        flask.json.sort_keys = False  # type: ignore[attr-defined]
        flask.before_request(self._check_access)
        flask.after_request(with_safe_headers)
        flask.register_error_handler(Exception, self._explain)
        flask.get("/")(self.page)
        flask.post("/api/session")(self.sign_in)
        flask.get("/api/setup")(self.setup)
        flask.post("/api/predict")(self.predict)
        flask.post("/api/jobs")(self.upload)
        flask.post("/api/jobs/sample")(self.sample)
        flask.get("/api/jobs/<job_id>")(self.status)
        flask.delete("/api/jobs/<job_id>")(self.delete)
        flask.post("/api/jobs/<job_id>/preview")(self.preview)
        flask.post("/api/jobs/<job_id>/start")(self.start)
        flask.get("/api/jobs/<job_id>/<kind>")(self.download)

    def close(self) -> None:
        self._jobs.close()
        self._previewer.close()
        self._labeller.close()

    def page(self) -> tuple[Response, int]:
        """It holds nothing private, and asks for the token itself."""
        return self.flask.send_static_file("index.html"), 200 if self._access.admits(request) else 401

    def sign_in(self) -> Response:
        return self._access.remember(jsonify({}))

    def setup(self) -> Json:
        elections = {
            key: {"name": one.name or key, "candidates": one.aliases} for key, one in shipped_elections().items()
        }
        stated = self._jobs.limits.model_dump() | {
            "max_texts": limits.MAX_TEXTS,
            "max_text_characters": limits.MAX_TEXT_CHARACTERS,
            "max_candidates": limits.MAX_CANDIDATES,
        }
        sample = {"election": SAMPLE, "caution": synthetic.CAUTION}
        return {"models": self._offers.descriptions(), "elections": elections, "sample": sample, "limits": stated}

    def predict(self) -> Json:
        asked = _form(Texts)
        offer = self._offers[asked.model]
        return {"predictions": offer.predict(asked.texts, asked.target), "model": offer.name}

    def upload(self) -> tuple[Json, int]:
        request.max_content_length = self._jobs.limits.upload_bytes + _ENVELOPE_BYTES
        sent = request.files.get("file") or abort(400, "Send the file as a form's field called “file”.")
        return self._keep(self._jobs.create(shown_name(sent.filename or "")), sent.stream)

    def sample(self) -> tuple[Json, int]:
        with synthetic.POSTS.open("rb") as posts:
            return self._keep(self._jobs.create("synthetic-sample.csv", is_sample=True), posts)

    def status(self, job_id: str) -> Json:
        return self._jobs.status(self._jobs[job_id])

    def delete(self, job_id: str) -> Json:
        self._jobs.delete(self._jobs[job_id])
        return {}

    def preview(self, job_id: str) -> Json:
        return self._previewer.call(Upload.preview, self._upload(self._jobs[job_id]), _form(Reading).options())

    def start(self, job_id: str) -> tuple[Json, int]:
        job, order = self._jobs[job_id], _form(Order)
        offer = self._offers[order.model]
        arguments = self._upload(job), order.options(), offer.model, order.contest()

        def work() -> Json:
            try:
                return self._labeller.call(label_upload, *arguments)
            except ElecbertError as error:
                raise ElecbertError(self._reworded(error)) from None

        self._jobs.start(job, order.model_dump(mode="json") | {"model": offer.name}, work)
        return self.status(job_id), 202

    def download(self, job_id: str, kind: str) -> Response:
        job = self._jobs[job_id]
        if not (name := job.result and job.result["downloads"].get(kind)):
            abort(404, "This upload has no such result, or not yet.")
        response = send_file(
            self._jobs.folder(job) / RESULTS / name,
            "application/gzip" if name.endswith(".gz") else None,  # or a browser would unpack it on the way
            as_attachment=kind != "report",
            download_name=f"{job.name[: -len(extension_of(job.name))]}-{name}",
        )
        response.headers["Content-Security-Policy"] = RESULT_POLICY
        return response

    def _upload(self, job: Job) -> Upload:
        return Upload(self._jobs.folder(job), job.name, self._jobs.limits)

    def _keep(self, job: Job, content: IO[bytes]) -> tuple[Json, int]:
        upload = self._upload(job)
        try:
            with plain_errors(), upload.path.open("wb") as file:
                shutil.copyfileobj(content, file)
            upload.limits.check_archive(upload.path)
        except BaseException:
            self._jobs.delete(job)
            raise
        return self._jobs.status(job), 201

    def _check_access(self) -> None:
        self._access.check_site(request)
        if request.endpoint not in ("page", "static") and not self._access.admits(request):
            abort(401, "This app needs its token. Ask whoever runs it.")

    def _reworded(self, error: ElecbertError) -> str:
        return in_plain_words(error, [self._jobs.root, *self._offers.folders])

    def _explain(self, error: Exception) -> tuple[Json, int]:
        if isinstance(error, ElecbertError):
            return {"error": self._reworded(error)}, 400
        if isinstance(error, RequestEntityTooLarge):
            megabytes = round((request.max_content_length or 0) / limits.MEGABYTE, 1)
            return {"error": f"This is over the limit of {megabytes:g} MB."}, 413
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 500
        self.flask.logger.error("A request to %s failed", request.endpoint, exc_info=error)
        return {"error": FAULT}, 500


def _form(kind: type[AnySettings]) -> AnySettings:
    request.max_content_length = limits.MAX_JSON_BYTES
    try:
        sent = json.loads(request.get_data() or b"{}")
    except (ValueError, RecursionError):
        raise ElecbertError("The request is not valid JSON.") from None
    if not isinstance(sent, dict):
        raise ElecbertError("The request must be a JSON object.")
    return validate(kind, sent, "the request")
