"""The entry point of `hq`."""

import atexit
import gc
import pkgutil
import sys
from importlib import import_module

from hq_admin import commands
from hq_admin.commands import hq
from hq_core.base.errors import HQError


def main() -> None:
    # Collecting during imports, and again at exit, is a fifth of a short command's time.
    gc.set_threshold(250_000, 2)
    atexit.register(gc.freeze)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)
    try:
        hq()
    except HQError as error:
        sys.exit(str(error))
