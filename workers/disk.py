"""A full disk fails every job, and is no job's fault."""

import shutil

from hq_core.settings import Settings

FULL_BYTES = 16 * 1024 * 1024


def is_disk_full(settings: Settings) -> bool:
    return shutil.disk_usage(settings.home).free < FULL_BYTES
