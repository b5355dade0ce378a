import pytest
from web_client import serving

from elecbert.web import worker


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jobs")


@pytest.fixture(scope="session")
def app(folder, aimed, entailment):
    """Each of an app's five workers takes seconds to start, so every test that can shares this one."""
    with serving("vader", aimed.model, teacher=f"zero-shot:{entailment}", folder=folder, max_upload_mb=1) as client:
        yield client


@pytest.fixture
def without_processes(monkeypatch):
    """For a test's own app: its work is done in this process, which has already imported the libraries."""
    monkeypatch.setattr(worker.Worker, "call", lambda _, function, *arguments: function(*arguments))
