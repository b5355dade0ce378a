"""The page, signing in and the routes that need no study. Every error is JSON in plain words."""

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from elecbert import synthetic
from elecbert.common.errors import ElecbertError
from elecbert.reporting.palette import candidate_colours
from elecbert.web import limits
from elecbert.web.access import Access, with_safe_headers
from elecbert.web.forms import SAMPLE, StudySettings, Texts, form, shipped_elections
from elecbert.web.routes.jobs import job_routes
from elecbert.web.routes.labeling import labeling_routes
from elecbert.web.routes.studies import study_routes
from elecbert.web.storage.jobs import Json
from elecbert.web.workbench import Workbench
from elecbert.web.worker import FAULT

_OPEN_TO_ALL = ("page", "static", "sign_out")


class App:
    def __init__(self, access: Access, bench: Workbench) -> None:
        self._access, self._bench = access, bench
        self.flask = flask = Flask(__name__)
        flask.json.sort_keys = False  # type: ignore[attr-defined]
        flask.before_request(self._check_access)
        flask.after_request(with_safe_headers)
        flask.register_error_handler(Exception, self._explain)
        flask.get("/")(self.page)
        flask.post("/api/session")(self.sign_in)
        flask.delete("/api/session")(self.sign_out)
        flask.get("/api/setup")(self.setup)
        flask.post("/api/predict")(self.predict)
        for routes in (job_routes, study_routes, labeling_routes):
            flask.register_blueprint(routes(bench))

    def page(self) -> tuple[Response, int]:
        """It holds nothing private, and asks for the token itself."""
        return self.flask.send_static_file("index.html"), 401 if self._access.refusal(request) else 200

    def sign_in(self) -> Response:
        return self._access.remember(request, jsonify({}))

    def sign_out(self) -> Response:
        return self._access.forget(request, jsonify({}))

    def setup(self) -> Json:
        elections = {
            key: {
                "name": one.name or key,
                "candidates": one.aliases,
                "settings": StudySettings.of(key, one).model_dump(mode="json", exclude_unset=True),
            }
            for key, one in shipped_elections().items()
        }
        stated = self._bench.limits.model_dump() | {
            "max_texts": limits.MAX_TEXTS,
            "max_text_characters": limits.MAX_TEXT_CHARACTERS,
            "max_candidates": limits.MAX_CANDIDATES,
        }
        return {
            "models": self._bench.offers.descriptions(),
            "teacher": self._bench.offers.teacher_description(),
            "elections": elections,
            "sample": {"election": SAMPLE, "caution": synthetic.CAUTION},
            "limits": stated,
            "colours": list(candidate_colours(map(str, range(limits.MAX_CANDIDATES))).values()),
            "has_token": self._access.has_token,
        }

    def predict(self) -> Json:
        asked = form(Texts)
        offer = self._bench.offers[asked.model]
        return {"predictions": offer.predict(asked.texts, asked.target), "model": offer.name}

    def _check_access(self) -> None:
        self._access.check_site(request)
        if request.endpoint not in _OPEN_TO_ALL and (reason := self._access.refusal(request)):
            abort(401, reason)

    def _explain(self, error: Exception) -> tuple[Json, int]:
        if isinstance(error, ElecbertError):
            return {"error": self._bench.reworded(error)}, 400
        if isinstance(error, RequestEntityTooLarge):
            megabytes = round((request.max_content_length or 0) / limits.MEGABYTE, 1)
            return {"error": f"This is over the limit of {megabytes:g} MB."}, 413
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 500
        self.flask.logger.error("A request to %s failed", request.endpoint, exc_info=error)
        return {"error": FAULT}, 500
