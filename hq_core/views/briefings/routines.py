from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.team import Run
from hq_core.records.routines.away import away_until
from hq_core.rules.routines.lifecycle import routines_of


def routines(tx: Tx, tact: Run) -> str:
    return render("goals/routines.md", routines=routines_of(tx, tact.goal_id), away=away_until(tx))
