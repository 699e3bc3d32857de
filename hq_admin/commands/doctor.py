"""`hq doctor`: what is wrong, and how to mend it."""

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_option, json_option
from hq_admin.output import echo, echo_json


@hq.command()
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too, such as HQ being down.")
@click.option("--repair", is_flag=True, help="First count each task's blockers again.")
@json_option
@goal_option
def doctor(strict: bool, repair: bool, as_json: bool, goal: str | None) -> None:
    """Check HQ's health, and spend nothing. Exits with 1 if there is a fault."""
    from dataclasses import asdict

    from hq_admin.doctor.checks import examine
    from hq_admin.doctor.findings import Level

    found = list(dict.fromkeys(examine(goal, repair=repair)))
    if as_json:
        echo_json([asdict(finding) for finding in found])
    else:
        for finding in found:
            level = finding.level if finding.level is Level.OK else finding.level.upper()
            fix = f"\n{'':8}Fix: {finding.fix}" if finding.fix else ""
            echo(f"{level:8}{finding.subject}: {finding.what}{fix}")
    if any(each.level is Level.FAULT or (strict and each.level is Level.WARNING) for each in found):
        raise SystemExit(1)
