"""The `hq` command. Each module in `commands/` adds its own, and imports what they need lazily."""

import atexit
import gc
import pkgutil
import sys
from importlib import import_module

import click

from hq_admin import commands
from hq_core.base.errors import HQError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hq-agents")
def hq() -> None:
    """A team of AI agents for one person. Start with `hq demo`, then `hq up`."""


def main() -> None:
    # Collecting during imports, and again at exit, is a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name)
    try:
        hq()
    except HQError as error:
        sys.exit(str(error))
