import pytest

from hq_core.errors import Unavailable
from workers import dispatcher


def test_a_faulty_step_stops_only_itself_and_an_outage_ends_the_pass(scene, monkeypatch):
    taken = []

    def faulty(*_):
        raise ValueError

    def cut_off(*_):
        raise Unavailable("Postgres failed.")

    due = [faulty, lambda *_: taken.append("before"), cut_off, lambda *_: taken.append("after")]
    monkeypatch.setattr(dispatcher, "steps", lambda sweep: due)
    with pytest.raises(Unavailable):
        dispatcher.take_steps(scene.db, scene.settings, sweep=False)
    assert taken == ["before"]
