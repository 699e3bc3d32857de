"""Everything in one file, and back."""

from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.output import echo


@hq.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE even if it is not a backup.")
def backup(file: Path | None, overwrite: bool) -> None:
    """Write the whole database to FILE, or beside the daily backups. HQ may keep running."""
    from hq_admin.connect import database
    from hq_core.base.errors import Refused
    from workers.backups.automatic import copy_off_host, make_backup
    from workers.backups.dumps import dump, is_replaceable

    if file and file.exists() and not (file.is_file() and (overwrite or is_replaceable(file))):
        raise Refused(f"{file} exists and is not a backup: name another, or pass --overwrite.")
    with database() as (settings, db):
        if file:
            dump(db.url, file)
        else:
            copy_off_host(settings, file := make_backup(settings, "by-hand"))
    echo(f"Backed up to {file}. It holds private data, but not the keys in hq.env.")


@hq.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace present data, after backing it up.")
def restore(file: Path, overwrite: bool) -> None:
    """Load a backup into this home, or into HQ_DATABASE_URL. HQ must be stopped."""
    from hq_admin.exchange.restore import restore
    from hq_core.base.settings import load_settings

    if saved := restore(load_settings(), file, overwrite=overwrite):
        echo(f"What was here is in {saved}.")
    echo("Restored, and paused. Start `hq up`, look at `hq board`, then `hq resume`.")
