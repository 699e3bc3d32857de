import pytest

from tests.money.runaways import trial
from tests.standins.provider import KINDS

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("kind", KINDS)
async def test_sixteen_runaways_never_pass_their_budget(scene, kind):
    """`benchmarks/runaways.py` runs a hundred of these."""
    budget, booked, billed, _, lost = await trial(scene, kind, seed=KINDS.index(kind))
    assert 0 < billed <= booked <= budget
    assert lost
