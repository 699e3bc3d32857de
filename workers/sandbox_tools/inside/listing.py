"""A bounded list of names or matches."""

from hq_core.base.limits import SEARCH_RESULT_CHARACTERS


def listing(names: list[str]) -> str:
    room = SEARCH_RESULT_CHARACTERS
    for count, name in enumerate(names):
        if (room := room - len(name) - 1) < 0:
            rest = f"[{len(names) - count:,} more are left out. Use Glob with a narrower pattern.]"
            return "\n".join([*names[:count], rest])
    return "\n".join(names)
