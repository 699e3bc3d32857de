"""Patterns of file names.

ripgrep's own `--glob` overrides .gitignore, so that `**/*` would walk all of node_modules.
"""

import re
from collections.abc import Callable

from hq_core.base.errors import Refused

TOKEN = r"(?s)\\.|\*\*/|\*\*|\[[!^]?[^\]/]+\]|."
WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def split_folder(pattern: str) -> tuple[str, str]:
    """The folders before the first wildcard, and the rest."""
    fixed = re.split(r"[*?\[{\\]", pattern)[0]
    cut = fixed.rfind("/") + 1
    return pattern[:cut], pattern[cut:]


def to_regex(pattern: str) -> re.Pattern[str]:
    """A regex for a whole relative path. A pattern with no slash is a name at any depth."""
    parts, depth = [] if "/" in pattern else [WILDCARDS["**/"]], 0
    pattern = pattern.removeprefix("./") + "**" * pattern.endswith("/")
    for token in re.findall(TOKEN, pattern):
        if token == "{" or (depth and token in ",}"):
            depth += {"{": 1, ",": 0, "}": -1}[token]
            parts += [{"{": "(?:", ",": "|", "}": ")"}[token]]
        elif token.startswith("[") and len(token) > 1:
            # Web frameworks put brackets in names, as in app/[id]/page.tsx.
            members = re.sub(r"^!", "^", token[1:-1]).replace("\\", r"\\").replace("[", r"\[")
            as_set = f"|[{members}]" if _is_set(members) else ""
            parts += [f"(?:{re.escape(token)}{as_set})"]
        else:
            parts += [WILDCARDS.get(token) or re.escape(token[-1])]
    if depth:
        raise Refused(f"The pattern {pattern} has a {{ that is not closed.")
    return re.compile("".join(parts), re.S)


def file_filter(globs: str) -> tuple[list[str], Callable[[list[str]], bool]]:
    """The patterns that include, and a test of a file's relative paths and its absolute one.

    Spaces or commas outside braces part the patterns, and one after `!` excludes.
    """
    patterns = re.findall(r"(?:\{[^}]*\}|[^\s,])+", globs)
    including = [pattern for pattern in patterns if not pattern.startswith("!")]
    excluding = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    excluding += [f"**/{pattern.strip('/')}/**" for pattern in excluding]
    wanted, unwanted = list(map(to_regex, including)), list(map(to_regex, excluding))

    def passes(paths: list[str]) -> bool:
        if any(regex.fullmatch(path) for regex in unwanted for path in paths[:-1]):
            return False
        return not wanted or any(regex.fullmatch(path) for regex in wanted for path in paths)

    return including, passes


def _is_set(members: str) -> bool:
    return members != "^" and all(low <= high for low, high in re.findall(r"(.)-(.)", members))
