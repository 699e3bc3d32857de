"""Random steers, checkpoints, failures, restarts and clock jumps, against a simple model."""

import itertools
import re
import tempfile
from datetime import timedelta
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from hq_core.model.steering import Fate, PhaseKind
from hq_core.rules.steering import phases
from tests.scene import Scene
from tests.steering.conftest import Working


class Steering(RuleBasedStateMachine):
    def __init__(self, url):
        super().__init__()
        self.scene = Scene(url, Path(tempfile.gettempdir()))
        self.working, self.numbers = Working(self.scene), itertools.count()
        self.owed, self.heard, self.reds, self.in_open_tact = set(), set(), set(), set()
        self.quiet_until, self.red_is_due, self.awaits_process = None, False, False
        self.minutes, self.promised = 30, self.scene.now + timedelta(minutes=30)

    @rule(level=st.sampled_from(["amber", "amber", "note"]), ends=st.booleans())
    def remark(self, level, ends):
        fact = f"{level}{next(self.numbers)}"
        self.working.tact((level, fact), ends=ends)
        if level == "amber":
            self.owed.add(fact)
            self.in_open_tact.add(fact)
        if ends:
            self.in_open_tact.clear()

    @rule(number=st.integers(0, 2))
    def red(self, number):
        (steered,) = self.working.tact(("red", fact := f"red{number}"), ends=False)
        assert (steered.remark.fate is Fate.REFUSED) == (fact in self.reds)
        if fact not in self.reds:
            self.reds.add(fact)
            self.owed.add(fact)
            self.in_open_tact.clear()
            self.quiet_until, self.red_is_due = None, True

    @rule()
    def boundary(self):
        quiet = self.quiet_until and self.scene.now < self.quiet_until
        due = self.owed - self.heard - self.in_open_tact
        text = self.working.hear()
        assert bool(text) == bool(due and not quiet)
        self._take(text)
        assert not self.red_is_due
        assert not self.heard & self.in_open_tact
        assert quiet or due <= self.heard

    @rule()
    def checkpoint(self):
        self.working.comment()
        self.quiet_until = None
        self._read_phase()

    @rule(minutes=st.sampled_from([1, 20, 100]), kind=st.sampled_from(PhaseKind))
    def phase(self, minutes, kind):
        self.working.phase(minutes, kind)
        self._read_phase()

    @rule(failed=st.booleans())
    def command_ends(self, failed):
        self.working.do(phases.command_ended, failed=failed)
        if failed and self.awaits_process:
            self.quiet_until = None
        self.awaits_process = False

    @rule(minutes=st.sampled_from([1, 9, 31, 200]))
    def time_passes(self, minutes):
        self.scene.wait(minutes=minutes)

    @rule()
    def restart(self):
        text = self.working.restart()
        self._read_phase()
        if text and self._facts(text) - self.heard:
            assert not (self.quiet_until and self.scene.now < self.quiet_until)
            self._take(text)

    def teardown(self):
        """Nothing was lost, and no note was ever sent."""
        self._take(self.working.do(phases.hear_before_submitting))
        self.scene.close()
        assert self.heard == self.owed

    def _take(self, text):
        if text:
            self.heard |= self._facts(text)
            self.red_is_due = False
            self.quiet_until = max(self.scene.now + timedelta(minutes=self.minutes), self.promised)

    def _read_phase(self):
        phase = self.working.do(lambda tx, run, _: phases.current_phase(tx, run))
        self.minutes = 30 if phase.kind is PhaseKind.BUILD else 10
        self.promised, self.awaits_process = phase.checkpoint_at, phase.awaits_process

    @staticmethod
    def _facts(text):
        return set(re.findall(r"(?:amber|red|note)\d+", text))


def test_no_rule_of_steering_breaks(databases):
    run_state_machine_as_test(
        lambda: Steering(databases.fresh()),
        settings=settings(max_examples=20, stateful_step_count=40),
    )
