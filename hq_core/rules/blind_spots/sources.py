"""What is on a surface against the goal's index of sources.

The index holds the surface's top level, what the owner lists, and what is in a listed folder.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import delete, func, insert, select

from hq_core.base.errors import Refused
from hq_core.base.limits import LISTED_SOURCES, SOURCE_ABOUT_CHARACTERS, SOURCE_PATH_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Finding, Source, Spot, Walk
from hq_core.model.delivery import Submission, Surface
from hq_core.model.tasks import State, Task
from hq_core.rules.blind_spots.findings import Found, new_finding

REPORTED = 100
# A merge can land while a walk reads the tree, and it is in git before its task is done.
OVERLAP = timedelta(minutes=10)


@dataclass
class Comparison:
    index: dict[str, Source] = field(default_factory=dict)  # as it stands afterwards
    findings: list[Found] = field(default_factory=list)


def listed_sources(tx: Tx, goal_id: int) -> Sequence[tuple[str, str, str]]:
    """The surface, the path and what the owner says that it holds."""
    listed = select(Surface.name, Source.path, Source.about).join_from(Source, Walk).join(Surface)
    own = listed.where(Walk.goal_id == goal_id, Source.about != "")
    return [(*row,) for row in tx.execute(own.order_by(Surface.name, Source.path))]


def list_source(tx: Tx, walk: Walk, typed: str, about: str) -> None:
    """Lists a path in the index of sources. An empty description takes it off the list."""
    path, about = posixpath.normpath(typed).strip("/"), one_line(about, SOURCE_ABOUT_CHARACTERS + 1)
    if len(path) > SOURCE_PATH_CHARACTERS:
        raise Refused(f"The path is over {SOURCE_PATH_CHARACTERS} characters: list its folder.")
    if len(about) > SOURCE_ABOUT_CHARACTERS:
        raise Refused(f"Say what it holds in at most {SOURCE_ABOUT_CHARACTERS} characters.")
    if path.partition("/")[0] in ("", ".", ".."):
        raise Refused(f"{one_line(typed, 60)!r} is not a path in the surface: try docs/prices.md.")
    source = tx.get(Source, (walk.id, path)) or Source(walk_id=walk.id, path=path, about="")
    if not about and not source.about:
        raise Refused(f"{path} is not listed: see `hq goal show`.")
    if not source.about and len(listed_sources(tx, walk.goal_id)) >= LISTED_SOURCES:
        raise Refused(
            f"A goal lists at most {LISTED_SOURCES} sources: list their folder, or remove one."
        )
    # With no digest, the next walk takes what is in it as known.
    source.about, source.digest = about, ""
    tx.add(source)


def compare(tx: Tx, walk: Walk, tree: Mapping[str, str]) -> Comparison:
    """`tree` maps each file and folder to git's id. The index takes in, with no finding, what was
    there at first sight, what the goal's own merges did, and what the producer has dismissed."""
    surface = tx.get_one(Surface, walk.surface_id).name
    index = {each.path: each for each in tx.scalars(select(Source).filter_by(walk_id=walk.id))}
    keys = select(Finding.key).where(Finding.walk_id == walk.id, Finding.dismissed_for != "")
    dismissed, ours, result = set(tx.scalars(keys)), _merged_paths(tx, walk), Comparison()

    def is_settled(kind: str, path: str, **values: str) -> bool:
        if path in ours or f"{kind} {path}" in dismissed:
            return True
        if len(result.findings) < REPORTED:
            where = {"surface": surface, "path": path}
            result.findings.append(new_finding(Spot.SOURCES, kind, path, None, **where, **values))
        return False

    def keep(path: str, digest: str, about: str = "") -> None:
        result.index[path] = Source(path=path, digest=digest, about=about)

    folders = {path: bool(each.digest) for path, each in index.items() if each.about}
    folders[""] = walk.walked_at is not None
    watched = {p: s for p, s in index.items() if s.about or p.rpartition("/")[0] in folders}
    moves = _moves({p: s.digest for p, s in watched.items() if p not in tree}, tree, index)
    for path, source in watched.items():
        if path in tree:
            keep(path, tree[path], source.about)
        elif to := moves.get(path):
            place = to if is_settled("moved", path, to=to) else path
            keep(place, source.digest, source.about)
        elif not is_settled("gone", path):
            keep(path, source.digest, source.about)
    for path in sorted(tree.keys() - index.keys() - set(moves.values())):
        was_seen = folders.get(path.rpartition("/")[0])
        if was_seen is not None and (not was_seen or is_settled("new", path)):
            keep(path, tree[path])
    return result


def store_index(tx: Tx, walk: Walk, index: Mapping[str, Source]) -> None:
    tx.execute(delete(Source).filter_by(walk_id=walk.id))
    rows = [{"path": path, "digest": s.digest, "about": s.about} for path, s in index.items()]
    if rows:
        tx.execute(insert(Source).values(walk_id=walk.id), rows)


def _moves(
    missing: Mapping[str, str], tree: Mapping[str, str], known: Collection[str]
) -> dict[str, str]:
    """Finds where each missing path went: to the one new path with its content, or its name."""
    places = defaultdict(list)
    for path, digest in tree.items() if missing else ():
        if path not in known:
            places[digest].append(path)
            places["/" + posixpath.basename(path)].append(path)
    return {
        path: candidates[0]
        for path, digest in missing.items()
        for candidates in (places["/" + posixpath.basename(path)], places[digest])
        if len(candidates) == 1
    }


def _merged_paths(tx: Tx, walk: Walk) -> set[str]:
    if walk.walked_at is None:
        return set()
    merged = (
        select(func.unnest(Submission.paths))
        .join(Task, Task.submission_id == Submission.id)
        .where(Task.goal_id == walk.goal_id, Task.surface_id == walk.surface_id)
        .where(Task.state.in_([State.ACCEPTED, State.DONE]))
        .where((Task.state == State.ACCEPTED) | (Task.moved_at >= walk.walked_at - OVERLAP))
    )
    parts = [path.split("/") for path in tx.scalars(merged)]
    return {"/".join(each[: depth + 1]) for each in parts for depth in range(len(each))}
