"""Fetching whole history from a partial clone, which has left some of it at its own remote."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workers.base.git_command import ANY_EXIT
from workers.git.location import Location
from workers.git.refs import shared_folder


def is_partial(place: Location) -> bool:
    return bool(place.path and any(shared_folder(place.path).glob("objects/pack/*.promisor")))


@contextmanager
def downloading(place: Location) -> Iterator[dict[str, str]]:
    """The variables with which the clone's own git downloads what it lacks.

    That git knows the remote and the owner's way into it. What it downloads goes to a passing
    folder, so that the clone stays as small as its owner made it.
    """
    assert place.path
    objects = shared_folder(place.path) / "objects"
    # /tmp may be too small. `git gc` clears away a folder of this name if a crash leaves it.
    with tempfile.TemporaryDirectory(prefix="tmp_objdir-hq-", dir=objects) as folder:
        info = Path(folder, "info")
        info.mkdir()
        (info / "alternates").write_bytes(os.fsencode(objects))
        for made in (info / "alternates", info, info.parent):
            place.hand_over(made)
        env = {"GIT_NO_LAZY_FETCH": "0", "GIT_OBJECT_DIRECTORY": folder}
        # git asks for missing files all at once, but for missing folders one commit at a time.
        git = place.inside(place.path)
        trees = git("rev-list", "--all", "--no-commit-header", "--format=%T").raw
        git("pack-objects", "-q", "--window=0", "--stdout", feed=trees, env=env, ok=ANY_EXIT)
        yield env
