"""Each subject keeps its own tables, taps and sweeps. This finds them by their module's name."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType


@cache
def subject_modules(ending: str) -> list[ModuleType]:
    found = sorted(Path(__file__).parent.glob(f"*/*{ending}.py"))
    return [import_module(f"hq_core.{path.parent.name}.{path.stem}") for path in found]
