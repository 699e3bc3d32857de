"""Every test here runs on each kind of API."""

from contextlib import closing

import pytest

from tests.money.conftest import anyio_backend, till  # noqa: F401
from tests.standins.provider import KINDS, Provider


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def provider(crew, kind):
    """Serves the whole crew."""
    with closing(Provider(kind)) as made:
        crew.use_settings(made.settings_for(crew.settings, crew.db))
        yield made
    assert made.violations == []
