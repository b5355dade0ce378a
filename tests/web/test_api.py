import csv
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import tiny
from hatchling.builders.wheel import WheelBuilder
from helpers import ELECTION, ROOT
from web_client import CANDIDATES, command, serving

import elecbert
from elecbert.web.access import Access

TOKEN = "correct-horse-battery"


def test_predictions_come_in_the_order_of_the_texts(app):
    answer = app("POST", "/api/predict", json={"texts": ["great", "awful", " ", "great"]}).json()
    assert [one["prediction"] for one in answer["predictions"]] == ["positive", "negative", None, "positive"]
    assert app("POST", "/api/predict", json={"texts": []}).json() == {"predictions": [], "model": "vader"}


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"data": "{"}, "not valid JSON"),
        ({"json": ["great"]}, "a JSON object"),
        ({"json": {"texts": "great"}}, "valid list"),
        ({"json": {"texts": [1]}}, "valid string"),
        ({"json": {"texts": ["a"] * 1001}}, "at most 1000"),
        ({"json": {"texts": ["a" * 10_001]}}, "at most 10000"),
        ({"json": {"texts": ["a" * 10_000] * 500}}, "limit of 4 MB"),
        ({"json": {"texts": ["a"], "model": "ada/votes"}}, "There is no model 'ada/votes'"),
    ],
)
def test_a_bad_request_gets_a_json_error(app, sent, message):
    refusal = app("POST", "/api/predict", **sent)
    assert refusal.status_code in (400, 413)
    assert message in refusal.json()["error"]


@pytest.mark.usefixtures("without_processes")
def test_stance_and_emotion_models_agree_with_predict_and_are_loaded_once(aimed):
    shutil.copytree(aimed.model, "stance")
    elecbert.train(tiny.marked_posts(100), "moods", config="cnn", prepare="lower", task="emotions", max_steps=2)
    text = "smith great jones awful town plan tax"
    stance = elecbert.predict([text], "stance", election=ELECTION, wide=True).table.to_pylist()[0]
    moods = elecbert.predict([text], "moods").table.drop_columns(["text", "post_id"]).to_pylist()

    with serving(Path("stance").resolve(), "moods") as app:
        assert [one["name"] for one in app("GET", "/api/setup").json()["models"]] == ["stance", "moods", "vader"]
        assert app.outcome(app.start("a.txt", text))["error"].endswith("toward somebody. Name the candidates.")
        shutil.rmtree("stance")

        def predict(**asked):
            return app("POST", "/api/predict", json={"texts": [text], **asked}).json()

        assert "Give a target" in predict()["error"]
        assert predict(target="Jones")["predictions"][0]["p_against"] == pytest.approx(stance["p_against_Jones"], 1e-4)
        assert predict(model="moods")["predictions"] == [
            {k: v for k, v in moods[0].items() if not k.endswith("_source")}
        ]
        (row,) = csv.DictReader(app.download(app.start("a.txt", text, candidates=CANDIDATES)).text.splitlines())
        assert (row["prediction_Smith"], row["prediction_Jones"]) == ("favor", "against")
        job = app.start("a.txt", text, candidates=CANDIDATES, model="moods")
        assert next(csv.DictReader(app.download(job).text.splitlines()))["joy_Smith"] == str(moods[0]["joy"])
        assert str(Path.cwd()) not in app.download(job, "report").text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_site_cannot_drive_it(app, headers, status):
    answer = app("POST", "/api/predict", json={"texts": ["hi"]}, headers=headers)
    assert answer.status_code == status
    assert "default-src 'none'; script-src 'self'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", None), ("::", ""), ("", None), ("127.0.0.1", "short")])
def test_an_address_that_others_could_reach_needs_a_long_token(host, token):
    with pytest.raises(elecbert.ElecbertError, match="token"):
        Access(host, token)


def test_with_a_token_nothing_answers_without_it_and_nothing_prints_it(monkeypatch):
    monkeypatch.setenv("ELECBERT_TOKEN", TOKEN)
    with command("--allow-host", "votes.example") as (app, process):
        for method, path in [("GET", "/"), ("GET", "/api/setup"), ("POST", "/api/jobs"), ("GET", "/api/jobs/a/report")]:
            assert app(method, path, headers={"Authorization": "Bearer é"}).status_code == 401
        session = app("POST", "/api/session", headers={"Authorization": f"Bearer {TOKEN}"})
        assert "HttpOnly" in session.headers["Set-Cookie"]
        cookie = {"Cookie": session.headers["Set-Cookie"].partition(";")[0], "Host": "votes.example"}
        assert app("GET", "/api/setup", headers=cookie).ok
        for headers, reason in [
            ({}, "needs its token"),
            ({"Authorization": "Bearer correct"}, "too short"),
            ({"Authorization": f"Bearer {TOKEN}s"}, "not this app's token"),
            ({"Authorization": TOKEN}, "Bearer TOKEN"),
            (cookie | {"Cookie": cookie["Cookie"][:-1]}, "token has changed"),
        ]:
            assert reason in app("GET", "/api/studies", headers=headers).json()["error"]
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(), process.returncode) == ("", "", 0)


def test_it_answers_with_a_thousand_idle_connections_open(app):
    address = urlsplit(app.url)
    with ExitStack() as idle:
        for _ in range(1000):
            idle.enter_context(socket.create_connection((address.hostname, address.port), timeout=60))
        assert app("GET", "/api/setup").ok


def test_a_port_in_use_gets_one_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], "--folder", "jobs")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert "address already in use. Give another --port" in done.err


def test_the_wheel_has_the_page():
    shipped = {Path(file.path) for file in WheelBuilder(str(ROOT)).recurse_included_files()}
    assert {*filter(Path.is_file, (ROOT / "elecbert/web/static").rglob("*"))} <= shipped


def test_help_loads_no_heavy_library():
    code = "import sys, elecbert.cli; print(*{'flask', 'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
