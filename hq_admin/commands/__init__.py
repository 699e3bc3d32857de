"""The `hq` command. Each module here adds its own, and imports what they need lazily."""

import click


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hq-agents")
def hq() -> None:
    """A team of AI agents for one person. Start with `hq demo`, then `hq up`."""
