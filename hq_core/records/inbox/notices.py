"""What HQ itself brings to the producer."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.tasks import Origin, Task
from hq_core.records.tasks.records import file_task


def file_notice(tx: Tx, about: Task, kind: str, **values: object) -> Task:
    """The text is `texts/notices/<kind>.md`, and its first line is the title."""
    title, _, body = render(f"notices/{kind}.md", task=about, **values).partition("\n")
    return file_task(tx, about.goal_id, Origin.HQ, HQ, title, body=body.strip(), about=about)
