import tempfile
from pathlib import Path

import pytest

from tests.money.till import Till


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def till(scene):
    # A socket's address is short, and pytest's own folders are not.
    with tempfile.TemporaryDirectory() as folder:
        async with Till(scene, Path(folder)) as made:
            yield made
