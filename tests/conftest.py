import atexit
import json
import os
import shutil
import signal
import tempfile
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from stand_in_chat import StandInChat
from stand_in_hub import WRITE_TOKEN, StandInHub

# huggingface_hub reads these on import. No test reaches the real Hub, the user's token or their cache.
_HUB = StandInHub()
_HOME = tempfile.mkdtemp(prefix="elecbert-tests-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
    del os.environ[_name]
os.environ.update(HF_ENDPOINT=_HUB.url, HF_HOME=_HOME, HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
os.environ.update(OMP_NUM_THREADS="1", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
if not os.environ.get("ELECBERT_TEST_GPU"):
    os.environ["CUDA_VISIBLE_DEVICES"] = ""

# A shell's background job ignores Ctrl-C, and so would the commands that tests send one to.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", WRITE_TOKEN)
    _HUB.reset()
    return _HUB


@pytest.fixture
def cli(capsys):
    from elecbert.cli import main

    def run(*arguments):
        capsys.readouterr()
        status = 0
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return run


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """An untrained tiny BERT with no dropout, so that equal settings give equal losses."""
    import tiny

    return tiny.save(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory, encoder):
    import tiny

    import elecbert

    out = tmp_path_factory.mktemp("trained")
    return elecbert.train(tiny.posts(600, (3, 1, 2)), out, model=encoder, learning_rate=2e-3, warmup=0.1, epochs=8)


@pytest.fixture(scope="session")
def aimed(tmp_path_factory, encoder):
    """A stance model that reads the target."""
    import tiny

    import elecbert

    settings = {"learning_rate": 3e-3, "warmup": 0.1, "epochs": 4, "rebalance": "none", "precision": "fp32"}
    return elecbert.train(tiny.aimed_posts(800), tmp_path_factory.mktemp("aimed"), model=encoder, **settings)


@pytest.fixture(scope="session")
def entailment(tmp_path_factory):
    import tiny

    return tiny.save_entailment_model(tmp_path_factory.mktemp("entailment"))


@pytest.fixture
def chat():
    with StandInChat() as server:
        yield server
