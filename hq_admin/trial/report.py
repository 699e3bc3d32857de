"""A trial's figures, for each case and in all."""

from typing import Any

from hq_admin.output import echo, echo_rows
from hq_admin.trial.record import Attempt, Case, Trial, Verdict
from hq_core.base.plain_text import one_line
from hq_core.records.budgets.money import ZERO, dollars
from hq_core.records.budgets.providers import is_on_plan


def heading(case: Case) -> str:
    return f"{case.commit[:8]} {_subject(case)}"


def as_json(trial: Trial, cases: list[Case], team: str) -> dict[str, Any]:
    teams = _judged(trial, cases)
    own = teams.pop(team, [])
    return {
        "team": team,
        "cases": [
            {"commit": case.commit, "subject": _subject(case), "verdict": attempt.verdict}
            | {"reason": attempt.reason, "models": sorted(attempt.spent), **_figures([attempt])}
            for case, attempt in own
        ],
        "total": _total([attempt for _, attempt in own]),
        "other_teams": {name: _total([each for _, each in done]) for name, done in teams.items()},
    }


def show(trial: Trial, cases: list[Case], team: str) -> None:
    teams = _judged(trial, cases)
    own = teams.get(team, [])
    rows = [
        {"commit": case.commit[:8], "verdict": attempt.verdict, "subject": _subject(case)}
        | _cells([attempt])
        for case, attempt in own
    ]
    columns = ("commit", "verdict", "rounds", "minutes", "usd", "subject")
    echo_rows(rows, columns, as_json=False, empty="No commit has been tried yet.")
    for case, attempt in own:
        if attempt.reason:
            echo(f"\n{case.commit[:8]}: {attempt.reason}")
    totals = []
    for name, done in teams.items():
        attempts = [attempt for _, attempt in done]
        total = _total(attempts)
        solved, wrong = f"{total['solved']} of {total['cases']}", total["accepted_though_wrong"]
        totals.append({"team": name, "solved": solved, Verdict.WRONG: wrong} | _cells(attempts))
    if totals:
        echo("")
        echo_rows(totals, list(totals[0]), as_json=False, empty="")


def _judged(trial: Trial, cases: list[Case]) -> dict[str, list[tuple[Case, Attempt]]]:
    teams = {
        name: [(c, own[c.commit]) for c in cases if c.commit in own and own[c.commit].verdict]
        for name, own in trial.attempts.items()
    }
    return {name: done for name, done in teams.items() if done}


def _subject(case: Case) -> str:
    return one_line(case.message.partition("\n")[0], 60)


def _total(attempts: list[Attempt]) -> dict[str, Any]:
    verdicts = [attempt.verdict for attempt in attempts]
    counts = {verdict.replace(" ", "_"): verdicts.count(verdict) for verdict in Verdict}
    return {"cases": len(attempts), **counts, **_figures(attempts)}


def _figures(attempts: list[Attempt]) -> dict[str, Any]:
    spent = [(is_on_plan(model), usd) for each in attempts for model, usd in each.spent.items()]
    return {
        "rounds": sum(attempt.rounds for attempt in attempts),
        "questions": sum(attempt.questions for attempt in attempts),
        "minutes": round(sum(attempt.seconds for attempt in attempts) / 60, 2),
        "usd": round(sum((usd for on_plan, usd in spent if not on_plan), ZERO), 6),
        "plan_usd": round(sum((usd for on_plan, usd in spent if on_plan), ZERO), 6),
    }


def _cells(attempts: list[Attempt]) -> dict[str, Any]:
    figures = _figures(attempts)
    on_plan = f" + {dollars(figures['plan_usd'])} on the plan" if figures["plan_usd"] else ""
    usd = dollars(figures["usd"]) + on_plan
    return {"rounds": figures["rounds"], "minutes": f"{figures['minutes']:.1f}", "usd": usd}
