"""Real changes, made with git and submitted to a scene."""

import hashlib
from io import BytesIO

from PIL import Image

from hq_core.base.storage.blobs import store_blob
from hq_core.model.actors import HQ
from hq_core.model.delivery import Submission
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.work import Work
from hq_core.records.jobs import leases
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.delivery.freeze import record_checks
from hq_core.rules.team import incarnations
from tests.git.shop import COMMIT, sh
from tests.scene import CHECK
from workers.base.git_command import Git
from workers.git.bench import Bench
from workers.git.repository import bundled

SUMMARY = "A refund may be any part of what is left."
OUTPUT = "\x1b[32m3 passed\x1b[0m <b>\r\n10%\r100%\x1b[K\n"
REFUNDS = "def refund(order, amount):\n    if amount {} order.paid:\n        raise Refused('no')\n"
BEFORE = {"shop/refunds.py": REFUNDS.format("!="), "uv.lock": "one\n"}
AFTER = {
    "data/prices.csv": "".join(f"{n},{n * 7}\n" for n in range(900)),
    "shop/long.py": f"TEXT = '{'<img src=x onerror=alert(1)> ' * 12}'\n",
    "shop/many.py": "".join(
        f"LIMIT_{n} = 'the limit that has the number {n}'\n" for n in range(300)
    ),
    "shop/refunds.py": REFUNDS.format(">"),
    "uv.lock": "two\n",
}


def change_of(folder, before, after, then=":"):
    """`then` is a shell command that changes more."""
    (repository := folder / "repository").mkdir(parents=True)
    sh(repository, "git init -qb main; echo > .keep")
    commits = []
    for files, more in ((before, ":"), (after, then)):
        for name, text in files.items():
            (repository / name).parent.mkdir(exist_ok=True, parents=True)
            (repository / name).write_bytes(text.encode())
        commits.append(sh(repository, f"{more}; {COMMIT}; git rev-parse HEAD"))
    git = Git(repository / ".git")
    return Bench(git, None, bundled(git, *commits)).change()


def picture():
    Image.new("RGB", (600, 40), "teal").save(content := BytesIO(), "PNG")
    return content.getvalue()


def offer(scene, change, name=None, attached=None, summary=SUMMARY, output=OUTPUT):
    """Takes the change as far as its Merge button."""
    name = name or scene.specify(scene.say("refund one bag"), title="Allow partial refunds")
    with scene.as_run(scene.start(name)) as (tx, run):
        blobs = {file: store_blob(tx, content) for file, content in (attached or {}).items()}
        tip = hashlib.sha1(run.name.encode()).hexdigest()
        incarnations.submit(tx, run, summary, Work("0" * 40, tip, tip), change, {}, blobs)
        incarnations.close_incarnation(tx, run, "submitted")
    job, passed = (
        scene.claim("check"),
        [Outcome(command=CHECK, exit_code=0, output=output, seconds=1)],
    )
    with scene.db.write() as tx:
        record_checks(tx, tx.get_one(Submission, job.subject_id), passed, passed)
        leases.release(tx, job.id)
    scene.accept(name)
    return name


def send_back(scene, name):
    with scene.on(name) as (tx, task):
        move(tx, task, Move.REWORK, HQ)
