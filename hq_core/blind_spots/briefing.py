"""What each tact is handed of the walks: a few lines, however much was found."""

from hq_core.blind_spots.findings import mark_known, standing_findings
from hq_core.blind_spots.sources import listed_sources
from hq_core.routines.away import away_until
from hq_core.storage.database import Tx
from hq_core.team.tables import Run
from hq_core.texts import render

SHOWN = 5


def blind_spots(tx: Tx, tact: Run) -> str:
    findings = standing_findings(tx, tact.goal_id)
    if findings and away_until(tx):
        findings = []
    mark_known(tx, shown := findings[:SHOWN])
    return render(
        "goals/blind_spots.md",
        findings=shown,
        more=len(findings) - len(shown),
        sources=listed_sources(tx, tact.goal_id),
    )


FOR_TACT = [blind_spots]
