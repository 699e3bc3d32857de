from contextlib import closing

import pytest

from tests.actions.desk import Desk
from tests.actions.mail import MailSink


@pytest.fixture
def desk(scene, tmp_path):
    return Desk(scene, tmp_path)


@pytest.fixture
def mail():
    with closing(MailSink()) as sink:
        yield sink
