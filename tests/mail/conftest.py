from contextlib import closing

import pytest

from hq_core.base.storage.named_secrets import keep_secret, setting_of
from hq_core.model.actions import Kind
from hq_core.records.actions.catalogue import add_command
from tests.actions.conftest import desk, spare_children  # noqa: F401
from tests.mail.servers import PASSWORD, Authority, Dovecot, Smtp
from tests.talk.conftest import tact  # noqa: F401
from workers.forges.api import ssl_context

SENDER = "Чайная лавка <help@shop.example>"


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def trusted(authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    ssl_context.cache_clear()
    yield authority
    ssl_context.cache_clear()


@pytest.fixture(scope="session")
def dovecot(authority):
    with closing(Dovecot(authority)) as made:
        yield made


@pytest.fixture
def account(dovecot, trusted):
    return dovecot.account()


@pytest.fixture
def smtp(trusted):
    with closing(Smtp(trusted)) as made:
        yield made


def keep(scene, name="MAIL", value=PASSWORD):
    with scene.db.write() as tx:
        keep_secret(tx, scene.settings, setting_of(name), value)


def define(scene, definition, name="mail"):
    with scene.db.write() as tx:
        add_command(tx, Kind.ACTION, name, definition)


def offer(tact, action="mail", **arguments):  # noqa: F811
    """The producer offers it on the newest item that is due, and has its first message returned."""
    with tact() as due:
        item = max(due.items)
        due.call("offer_action", task=item, checked="Fine.", action=action, arguments=arguments)
    return due.opening


def mail(text="My order has not come.", raw=b"", **headers):
    usual = {
        "From": "Anna <anna@example.org>",
        "To": "help@shop.example",
        "Subject": "Order 17",
        "Date": "Mon, 4 Mar 2030 09:00:00 +0000",
        "Message_ID": "<first@example.org>",
    }
    lines = [
        f"{name.replace('_', '-')}: ".encode()
        + (value if isinstance(value, bytes) else value.encode())
        for name, value in (usual | headers).items()
        if value is not None
    ]
    return b"\r\n".join([*lines, b"", raw or text.encode(), b""])
