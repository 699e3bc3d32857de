"""What each tact is handed of the walks: a few lines, however much was found."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.team import Run
from hq_core.records.routines.away import away_until
from hq_core.rules.blind_spots.findings import mark_known, open_findings
from hq_core.rules.blind_spots.sources import listed_sources

SHOWN = 5


def blind_spots(tx: Tx, tact: Run) -> str:
    findings = open_findings(tx, tact.goal_id) if tact.confined_to is None else []
    if findings and away_until(tx):
        findings = []
    mark_known(tx, shown := findings[:SHOWN])
    return render(
        "goals/blind_spots.md",
        findings=shown,
        more=len(findings) - len(shown),
        sources=listed_sources(tx, tact.goal_id),
    )
