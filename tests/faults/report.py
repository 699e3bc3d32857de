"""How a run came out."""

import statistics
import tempfile
import time
from collections import Counter, defaultdict

from tests.faults.checker import violations
from tests.faults.points import CLAIM

RECOVERY_SECONDS = 15


def progress(flow, text):
    minutes, seconds = divmod(int(time.monotonic() - flow.began), 60)
    done = flow.owner.done()
    print(
        f"{minutes}:{seconds:02} {text}; requests done: {'?' if done is None else done}", flush=True
    )


def recovery_times(flow, deaths=None):
    """Of each death that cost a job: the seconds until a worker took that work up again."""
    claims, times = [point for point in flow.points.passed if point.is_at(CLAIM)], {}
    for death in flow.deaths if deaths is None else deaths:
        if taken := next((p for p in claims if p.work == death.work and p.at > death.at), None):
            times[death] = taken.at - death.at
    return times


def print_recovery(flow):
    times = defaultdict(list)
    for death, seconds in recovery_times(flow).items():
        times[death.how].append(seconds)
        if seconds > RECOVERY_SECONDS:
            amid = Counter(name for at, name in flow.blows if 0.1 < at - death.at < seconds)
            print(f"{seconds:.1f} s after {death.how} at {death.work}, amid {dict(amid)}")
    for how, each in times.items():
        print(
            f"After {how}, work moves again in {statistics.median(each):.1f} s "
            f"(the median of {len(each)}; the worst is {max(each):.1f} s)."
        )
    gap = max(recovery_times(flow, flow.idle_deaths).values(), default=0)
    print(
        f"{len(flow.deaths) - sum(map(len, times.values()))} deaths had no successor. "
        f"{len(flow.idle_deaths)} more left no work, and a job of the same name came at worst "
        f"{gap:.1f} s later."
    )


def conclude(flow):
    """Prints the verdict, and says whether anything was violated."""
    flow.owner.stop_writing()
    progress(flow, "settling")
    found = violations(flow)
    print(*(f"{count:5} {name}" for name, count in flow.struck.most_common()), sep="\n")
    print_recovery(flow)
    owner = flow.owner
    print(
        f"The budget ran out {len(owner.budgets) - 1} times, and ended at ${owner.budgets[-1][1]}, "
        f"with ${sum(usd for *_, usd in flow.model.bills):.2f} billed.\n"
        f"The owner had {owner.taps['Retry']} Retry buttons, {owner.taps['held up']} operations "
        f"held up, and {len(flow.repeats)} repeats among {len(flow.chat.sent)} messages."
    )
    made = Counter(mark.partition("-")[0] for mark, is_yes in owner.answers.items() if is_yes)
    print(
        f"There were {len(flow.outside.events)} events and {len(owner.secrets)} secrets. The owner "
        f"allowed {made['mail']} mails, {made['call']} calls and {made['skill']} proposals, "
        f"and refused {len(owner.answers) - made.total()}."
    )
    if found:  # the small disk goes with the run
        with tempfile.NamedTemporaryFile("w", prefix="hq-", suffix=".log", delete=False) as copy:
            copy.write(flow.log())
        print(*found, f"HQ's log is in {copy.name}", sep="\n")
    print(f"{flow.struck.total()} faults, {len(owner.said)} requests, {len(found)} violations")
    return bool(found)
