"""Telling tests that ran and failed from tests that could not be compiled or imported."""

import re

from hq_core.base.plain_text import uncoloured

_NOT_LOADED = (
    r"(?:ModuleNotFound|Import)Error: \S.*",  # Python
    r"Cannot find (?:module|package) .*|does not provide an export named .*",  # Node and Jest
    r"Failed to (?:resolve import|load url) .*|Export named '.*",  # Vitest and bun
    r"error TS\d+: .*",  # TypeScript
    r"\[(?:build|setup) failed\]",  # Go
    r"error: could not compile .*",  # Rust
    r"COMPILATION ERROR|Compilation (?:failed|error)",  # Maven and Gradle
    r"cannot load such file .*|errors? occurred outside of examples",  # Ruby
    r"(?:Class|Interface|Trait) \S+ not found|Failed opening required .*",  # PHP
    r"undefined reference to .*|\.(?:[ch]|cc|cpp):\d+:\d+: (?:fatal )?error: .*",  # C and C++
)
_ASSERTED = (
    r"(?m)Assertion(?:Failed)?Error|--- FAIL: |expect\(received\)|Failed asserting|^Failure:"
)


def only_fails_to_load(output: str, when_passing: str = "") -> bool:
    """An error that the checks print even `when_passing` is not why one failed."""
    output, when_passing = uncoloured(output), uncoloured(when_passing)
    errors = re.findall("|".join(_NOT_LOADED), output)
    return any(each not in when_passing for each in errors) and not re.search(_ASSERTED, output)
