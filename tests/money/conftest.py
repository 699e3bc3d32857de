import pytest

from tests.money.till import Till
from workers.models import metered_model


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def kind():
    return "messages"


@pytest.fixture
async def till(scene, kind, monkeypatch):
    monkeypatch.setattr(metered_model, "POLL_SECONDS", 0.01)
    async with Till(scene, kind) as made:
        yield made
    assert made.provider.violations == []
