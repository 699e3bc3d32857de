"""Names that a commit's tests demand, and that nobody could know from its message."""

import re

from hq_admin.trial.record import Case
from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from workers.base.git_command import as_text
from workers.git.mirror import Mirror

# A function or a class, in the languages that start one with a keyword. Go's may have a receiver.
DEFINITION = re.compile(
    r"^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|public|internal|abstract|final)\s+)*"
    r"(?:def|class|function|fn|fun|struct|func(?: \([^)\n]*\))?) +(?:self\.)?(\w+)",
    re.MULTILINE,
)


def unknowable_name(mirror: Mirror, case: Case, kinds: PathKinds) -> str | None:
    """One that the code defines and the tests use, and that neither parent nor message holds."""
    code, tests = (_added(mirror, case, kinds, kind) for kind in (PathKind.CODE, PathKind.TEST))
    used = set(re.findall(r"\w+", tests)) - set(DEFINITION.findall(tests))
    for name in sorted(used.intersection(DEFINITION.findall(code))):
        if _letters(name) in _letters(case.message):
            continue
        if mirror.git("grep", "-qwF", "-e", name, case.parent, ok=(0, 1)).code:
            return str(name)
    return None


def _added(mirror: Mirror, case: Case, kinds: PathKinds, kind: PathKind) -> str:
    between = ("diff-tree", "-r", case.parent, case.commit)
    changed = map(as_text, mirror.git(*between, "-z", "--name-only").records)
    if not (paths := [path for path in changed if kinds.of(path) is kind]):
        return ""
    patch = mirror.git(*between, "-U0", "--output-indicator-new=>", "--", *paths).text
    return "\n".join(line[1:] for line in patch.split("\n") if line.startswith(">"))


def _letters(text: str) -> str:
    """So that "add next runs" gives `next_runs` and `nextRuns` alike."""
    return re.sub(r"[\W_]", "", text).casefold()
