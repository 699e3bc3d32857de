import json

import pytest
from sqlalchemy import select

from hq_core.exchange.files import read_list
from hq_core.exchange.import_lists import import_lists
from hq_core.model.exchange import Link
from hq_core.model.tasks import Comment, Edge, Task


class Desk:
    """Saves lists as files, imports them, and tells what HQ holds by title."""

    def __init__(self, db, folder):
        self.db, self.folder = db, folder

    def save(self, name, content):
        if not isinstance(content, str):
            content = "".join(json.dumps(issue) + "\n" for issue in content)
        (self.folder / name).write_text(content)
        return self.folder / name

    def bring(self, name, content, **options):
        [report] = import_lists(self.db, None, [read_list(self.save(name, content))], **options)
        return report

    def tasks(self):
        with self.db.read() as tx:
            return tx.scalars(select(Task).order_by(Task.id)).all()

    def graph(self):
        tasks = self.tasks()
        title = {task.id: task.title for task in tasks}
        with self.db.read() as tx:
            return {
                "parents": {t.title: title[t.parent_id] for t in tasks if t.parent_id},
                "unmet": {t.title: t.unmet for t in tasks if t.unmet},
                "blockers": {
                    (title[e.task_id], title[e.blocker_id]) for e in tx.scalars(select(Edge))
                },
                "links": {
                    (title[e.task_id], e.kind, title[e.other_id]) for e in tx.scalars(select(Link))
                },
                "comments": [
                    (title[c.task_id], c.author, c.text)
                    for c in tx.scalars(select(Comment).order_by(Comment.task_id, Comment.id))
                ],
            }


@pytest.fixture
def desk(scene, tmp_path):
    return Desk(scene.db, tmp_path)
