"""`hq import`: reading every source first, then one transaction, with a progress bar."""

import codecs
import gc
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import click

from hq_admin.connect import database
from hq_core.base.errors import Refused
from hq_core.base.settings import load_settings
from hq_core.exchange.files import GOAL_FILE, read_list
from hq_core.exchange.import_lists import STEPS_A_RECORD, Extra, import_lists
from hq_core.exchange.records import TaskList
from hq_core.exchange.report import Report

ADDRESS = re.compile(r"(https?|ssh)://|[^/@]+@[^/:]+:")


def import_sources(
    sources: Sequence[str],
    goal: str | None,
    form: str | None,
    encoding: str,
    columns: Sequence[str] = (),
    *,
    dry_run: bool,
) -> list[Report]:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise Refused(f"{encoding!r} is no encoding: use one such as cp1251 or utf-16.") from None
    # Records hold no cycles, and the collector would walk all of them again and again.
    gc.disable()
    lists = [_read(source, form, encoding, columns) for source in sources]
    extras: dict[str, Extra] = {}
    for source, found in zip(sources, lists, strict=True):
        if os.path.isfile(Path(source, GOAL_FILE)):  # noqa: PTH113 (never raises)
            from hq_core.exchange.team_files import Team

            extras[found.location] = partial(Team.read(Path(source)).bring, load_settings())
    steps = STEPS_A_RECORD * sum(len(found.records) for found in lists)
    with database() as (_, db), _bar("Importing", steps) as advance:
        return import_lists(db, goal, lists, dry_run=dry_run, advance=advance, extras=extras)


def _read(source: str, form: str | None, encoding: str, columns: Sequence[str]) -> TaskList:
    if ADDRESS.match(source) and not os.path.lexists(source):
        from hq_admin.exchange.forge_issues import read_issues

        return read_issues(source)

    def watch(file: TextIO) -> Iterator[str]:
        with _bar("Reading  ", Path(file.name).stat().st_size) as advance:
            for line in file:
                advance(len(line))
                yield line

    return read_list(Path(source), form, encoding, watch if sys.stderr.isatty() else iter, columns)


@contextmanager
def _bar(label: str, length: int) -> Iterator[Callable[[int], None]]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        length=length,
        label=label,
        file=sys.stderr,
        hidden=hidden,
        update_min_steps=length // 200 + 1,
    ) as bar:
        yield bar.update
        bar.update(length)
