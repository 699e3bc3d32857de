from typing import Any

from bot.commands import command
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase, translated
from hq_core.records.sources.lookup import find_source
from hq_core.rules.sources.lifecycle import switch_source
from hq_core.views.sources import event_rows, source_rows

LISTED = 15


@command("sources", "menu-sources")
def sources(tx: Tx, argument: str) -> str:
    how = phrase(tx, "sources-how")
    match argument.lower().split():
        case []:
            lines = [_source_line(tx, row) for row in source_rows(tx)]
            return "\n".join([*(lines or [phrase(tx, "sources-none")]), "", how])
        case ["pause" | "resume" | "remove" as verb, name]:
            return switch_source(tx, name, verb)
        case ["events" | "dismissed" as which, *names] if not names[1:]:
            source = find_source(tx, names[0]) if names else None
            rows = event_rows(tx, source, LISTED, only_dismissed=which == "dismissed")
            return "\n".join(_event_line(tx, row) for row in rows) or phrase(tx, "events-none")
        case _:
            raise Refused(how)


def _source_line(tx: Tx, row: dict[str, Any]) -> str:
    values = {name: row[name] for name in ("name", "kind", "goal", "state", "spent", "budget")}
    line = phrase(tx, "source-line", reason=row["failure"], **values)
    return f"{line}\n{one_line(row['words'], 120)}".strip()


def _event_line(tx: Tx, row: dict[str, Any]) -> str:
    times = f" ×{row['count']}" if row["count"] > 1 else ""
    why = one_line(translated(tx, row["why"]), 100)
    fate = " · ".join(filter(None, (phrase(tx, f"state-{row['state']}"), why)))
    return f"{row['task']} {row['source']}: {one_line(row['title'], 80)}{times} — {fate}"
