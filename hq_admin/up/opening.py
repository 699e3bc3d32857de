"""What `hq up` does once, after migration and before any part serves."""

from hq_core.settings import Settings
from hq_core.storage.database import Database
from workers.dispatcher import end_leftovers


def open_home(settings: Settings, db: Database) -> None:
    end_leftovers(settings)
    welcomed = settings.home / ".welcomed"
    if not welcomed.exists():
        print(*_welcome(settings, db), sep="\n", flush=True)
        welcomed.touch()


def _welcome(settings: Settings, db: Database) -> list[str]:
    """The lines that only a home's first run prints."""
    return [
        f"HQ keeps its state in {settings.home}.",
        "Give it a repository to work on: hq surface add NAME PATH_OR_URL",
    ]
