"""`hq survey`: a folder of projects, and the commands that would bring them in."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hq_admin.exchange.folders import LIST_NAME, VENDORED, Folder, inspect_folder
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line

LIVING = ("code", "content", "notes")


def survey(root: Path) -> list[dict[str, Any]]:
    """A row for each top-level folder. A `root` that is a repository is the one row."""
    root, now = root.resolve(), datetime.now(UTC)
    try:
        with os.scandir(root) as entries:
            seen = sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
    except OSError as failure:
        raise Refused(f"Cannot read {root}: {failure.strerror}.") from None
    paths = [Path(e.path) for e in seen if os.path.isdir(e) and e.name not in VENDORED]  # noqa: PTH112
    loose = [Path(e.path) for e in seen if LIST_NAME.fullmatch(e.name) and e.is_file()]
    if os.path.lexists(root / ".git"):
        paths, loose = [root, *(path for path in paths if os.path.lexists(path / ".git"))], []
    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda path: inspect_folder(path, now), paths))
    if loose:
        folders.append(Folder(root, "notes", "lists that lie beside the folders", lists=loose))
    names: set[str] = set()
    return [_row(folder, names) for folder in folders]


def survey_lines(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    """All but the commands is a comment, so the output can be edited and run as a script."""
    for row in rows:
        yield one_line(f"# {row['name']}: {row['holds']} ({row['why'] or 'no files'})")
        yield from (one_line(f"#   tasks in {place}", 400) for place in row["lists"])
        if row["forge"]:
            yield one_line(f"#   perhaps issues at {row['forge']}")
        if row["holds"] in ("code", "content") and not row["repository"]:
            yield "#   not a git repository: run `git init` and commit before adding it"
        for command in row["commands"]:
            yield command if row["holds"] in LIVING else "# " + command.replace("\n", "\n# ")
        yield ""
    yield f"# {len(rows)} folder(s). Nothing was changed."


def _row(folder: Folder, names: set[str]) -> dict[str, Any]:
    commands = [["import", str(path)] for path in folder.lists]
    if folder.remote:
        commands.append(["import", folder.remote])
    if folder.is_repository:
        commands.insert(0, ["surface", "add", _surface_name(folder.path, names), str(folder.path)])
    return {
        "name": folder.path.name,
        "path": str(folder.path),
        "holds": folder.holds,
        "why": folder.why,
        "repository": folder.is_repository,
        "last_change": folder.last_change and folder.last_change.astimezone().date().isoformat(),
        "lists": [str(path.relative_to(folder.path)) for path in folder.lists],
        "forge": folder.remote,
        "commands": [shlex.join(["hq", *command]) for command in commands],
    }


def _surface_name(path: Path, taken: set[str]) -> str:
    name = stem = re.sub(r"[^\w.-]+", "-", path.name).strip(".-")[:50] or "surface"
    if name in taken:
        name = f"{stem}-{len(taken)}"
    taken.add(name)
    return name
