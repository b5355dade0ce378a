"""Coders at work: their posts and answers, the share so far, their agreement, and workbooks."""

import io
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, request

from elecbert.common.config import validate
from elecbert.data.classes import SENTIMENT
from elecbert.estimation.coding.agreement import coder_agreement
from elecbert.estimation.coding.workbooks import export_labels, hand_out
from elecbert.estimation.gold.codebook import CODEBOOK
from elecbert.study.coded_items import FEWEST_GOLD_POSTS, Item
from elecbert.study.coding import Coding
from elecbert.study.folder import Study
from elecbert.study.labels import STORE, LabelStore
from elecbert.web.forms import Answer, Batch, Coder, Plan, form
from elecbert.web.live_share import LiveShares
from elecbert.web.routes.downloads import attachment
from elecbert.web.routes.uploads import sent_files
from elecbert.web.storage.jobs import Json
from elecbert.web.work import coding as work
from elecbert.web.work.inputs import Inputs
from elecbert.web.work.upload import Upload
from elecbert.web.workbench import Workbench

_ONLY_FOR_WORKBOOKS = ("The question", "Order", "Several coders", "Other columns")


def labeling_routes(bench: Workbench) -> Blueprint:
    routes, shares = Blueprint("labeling", __name__, url_prefix="/api/studies/<study_id>"), LiveShares(bench.counter)

    def coding_of(study_id: str) -> Coding:
        coding = Coding.latest(LabelStore(bench.catalogue[study_id].folder / STORE))
        return coding or abort(409, "There is no sample to label yet. It is drawn when the estimate starts.")

    @routes.post("/sample")
    def sample(study_id: str) -> Json:
        """A study from the command line gets its sample here. The app's own get theirs with each estimate."""
        entry, plan = bench.catalogue[study_id], form(Plan)
        study = Study(entry.folder)
        if not (entry.files or study.coding or bench.jobs.is_busy(study_id)):
            bench.reader.call(work.draw, entry.folder)
        coding = coding_of(study_id)
        coding.configure(**plan.model_dump(exclude_none=True))
        election = study.election or Inputs.of(entry, bench.limits).election
        return {
            **asdict(coding.settings),
            "classes": SENTIMENT,
            "codebook": [entry for entry in CODEBOOK if entry[0] not in _ONLY_FOR_WORKBOOKS],
            "aliases": election.aliases if election else {},
            "fewest_labels": FEWEST_GOLD_POSTS,
        }

    @routes.post("/next")
    def next_post(study_id: str) -> Json:
        coding, coder = coding_of(study_id), form(Coder).coder
        return _turn(coding, coder, coding.assign(coder))

    @routes.post("/answers")
    def answer(study_id: str) -> Json:
        coding, sent = coding_of(study_id), form(Answer)
        if sent.action == "settle":
            coding.answer(sent.coder, sent.item, sent.action, sent.label, request=sent.request)
            return {}
        items = coding.answer_and_assign(sent.coder, sent.item, sent.action, sent.label, request=sent.request)
        return _turn(coding, sent.coder, items)

    @routes.get("/progress")
    def progress(study_id: str) -> Json:
        """The shares are left out unless they are asked for, since knowing who leads may sway a coder."""
        coding = coding_of(study_id)
        live = shares.of(Study(bench.catalogue[study_id].folder), coding)
        found = live.progress and asdict(live.progress) | {"is_enough": live.progress.is_enough}
        if found and "shares" not in request.args:
            found |= {"shares": None, "intervals": None}
        error = live.error and bench.reworded(live.error)
        return {"labelled": coding.count_labelled(), "progress": found, "error": error, "is_current": live.is_current}

    @routes.get("/agreement")
    def agreement(study_id: str) -> Json:
        return asdict(coder_agreement(coding_of(study_id).items()))

    @routes.get("/agreement/model")
    def model_agreement(study_id: str) -> Json:
        return {"scores": bench.reader.call(work.score_model, bench.catalogue[study_id].folder, coding_of(study_id))}

    @routes.post("/workbooks/blank")
    def blank_workbook(study_id: str) -> Response:
        batch = form(Batch)
        with TemporaryDirectory() as folder:
            hand_out(coding_of(study_id), batch.coder, batch.count, path := Path(folder, "posts.xlsx"))
            return attachment(io.BytesIO(path.read_bytes()), f"{batch.coder}.xlsx")

    @routes.post("/workbooks")
    def filled_workbook(study_id: str) -> Json:
        entry, coding, (name, content) = bench.catalogue[study_id], coding_of(study_id), sent_files(bench.limits)[0]
        named = request.form.get("coder", "").strip()
        coder = validate(Coder, {"coder": named}, "the request").coder if named else None
        upload = Upload(entry.folder / bench.keep(entry, name, content), name, bench.limits)
        try:
            return {"labels": bench.reader.call(work.take_workbook, entry.folder, coding, upload, coder)}
        finally:
            upload.path.unlink()

    @routes.get("/labels")
    def labels(study_id: str) -> Response:
        with TemporaryDirectory() as folder:
            export_labels(coding_of(study_id), path := Path(folder, "labels.xlsx"))
            return attachment(io.BytesIO(path.read_bytes()), f"{bench.catalogue[study_id].name}-labels.xlsx")

    return routes


def _turn(coding: Coding, coder: str, assigned: list[Item]) -> Json:
    """No model's answer is in it."""
    last = coding.last_answered(coder)
    return {
        "item": asdict(assigned[0]) if assigned else None,
        "previous": last and asdict(last[0]) | {"label": last[1]},
        "yours": coding.count_labelled(coder),
    }
