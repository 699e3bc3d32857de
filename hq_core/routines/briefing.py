from hq_core.routines.away import away_until
from hq_core.routines.keeping import routines_of
from hq_core.storage.database import Tx
from hq_core.team.tables import Run
from hq_core.texts import render


def routines(tx: Tx, tact: Run) -> str:
    return render("goals/routines.md", routines=routines_of(tx, tact.goal_id), away=away_until(tx))


FOR_TACT = [routines]
