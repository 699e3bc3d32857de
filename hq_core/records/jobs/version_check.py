"""All parts on one database run one version of HQ: the dispatcher's."""

from importlib.metadata import version

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.base.storage.migrate import known_revisions

# Two installs from git may share a version number and differ in their schema.
OWN = f"{version('hq-agents')} (schema {known_revisions()[-1]})"


def announce_release(tx: Tx) -> None:
    preferences.RELEASE.set(tx, OWN)


def require_same_release(tx: Tx) -> None:
    if (running := preferences.RELEASE.get(tx) or OWN) != OWN:
        raise Refused(f"This worker is HQ {OWN} and the dispatcher is {running}: install that one.")
