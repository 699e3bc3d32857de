"""Glob: the files whose paths match a pattern."""

import os

from hq_core.base.errors import Refused
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import located
from workers.sandbox_tools.inside.listing import listing
from workers.sandbox_tools.inside.patterns import split_folder, to_regex
from workers.sandbox_tools.inside.ripgrep import existing, search, shortened

IGNORED_SHOWN = 10


def glob(pattern: str, path: str) -> Answer:
    folder, rest = split_folder(os.path.expanduser(pattern))
    root = existing(os.path.join(located(path), folder.removeprefix("./")))
    if not os.path.isdir(root):
        raise Refused(f"{root} is not a folder.")
    wanted = to_regex(f"./{rest}" if folder else rest)
    inside = len(os.path.join(root, ""))

    def matching(*options: str) -> list[str]:
        names = (
            os.fsdecode(file[1]) for file in search(["--files", *options], root, rb"([^\0]*)\0")
        )
        found = (shortened(name) for name in names if wanted.fullmatch(name[inside:]))
        # The deepest come last, so a list that is cut still shows the project's outline.
        return sorted(found, key=lambda name: (name.count("/"), name))

    if found := matching():
        return Answer(listing(found))
    if ignored := matching("--no-ignore"):
        heading = f"Only files that git ignores match, {len(ignored):,} in all:"
        return Answer("\n".join([heading, *ignored[:IGNORED_SHOWN]]))
    return Answer(f"No file in {root} matches.")
