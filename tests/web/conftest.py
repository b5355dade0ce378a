import pytest
from web_client import serving


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jobs")


@pytest.fixture(scope="session")
def app(folder):
    with serving(folder=folder, max_upload_mb=1) as client:
        yield client
