from contextlib import closing

import pytest

from tests.actions.desk import Desk
from tests.actions.mail import MailSink


@pytest.fixture(autouse=True)
def spare_children(monkeypatch):
    """A worker ends its children when it fails or loses its lease. Here one of them is Postgres."""
    monkeypatch.setattr("workers.processes.job_runner.end_descendants", lambda: None)


@pytest.fixture
def desk(scene, tmp_path):
    return Desk(scene, tmp_path)


@pytest.fixture
def mail():
    with closing(MailSink()) as sink:
        yield sink
