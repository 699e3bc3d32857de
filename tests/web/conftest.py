from contextlib import closing

import pytest

from hq_core.base.proxy import NAMES
from tests.standins.proxy import Proxy
from tests.standins.site import Site


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in (*NAMES, "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)


@pytest.fixture
def site():
    with closing(Site()) as made:
        yield made


@pytest.fixture
def other_site():
    with closing(Site()) as made:
        yield made


@pytest.fixture
def proxy(monkeypatch, no_proxy_of_the_machine):
    with closing(Proxy()) as made:
        monkeypatch.setenv("HTTP_PROXY", made.url)
        monkeypatch.setenv("HTTPS_PROXY", made.url)
        yield made
