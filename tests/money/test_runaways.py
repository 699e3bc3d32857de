import pytest

from tests.money.runaways import trial

pytestmark = pytest.mark.anyio


async def test_sixteen_runaways_never_pass_their_budget(scene):
    """`benchmarks/runaways.py` runs a hundred of these."""
    budget, booked, billed, _, lost = await trial(scene, seed=0)
    assert 0 < billed <= booked <= budget
    assert lost
