"""Makes the files beside it. It runs in a checkout of the release, 985e9c9, with that HQ:

    PYTHONPATH=. .venv/bin/python PATH/TO/make.py EMPTY_FOLDER

The backup is taken while HQ works, with a task in every state. `chat.json` is the owner's chat.
"""

import json
import sys
from pathlib import Path

from tests.standins.model import bash, hq, specify
from tests.world import World

HERE = Path(__file__).parent
WISHES = {
    "merged": "accepted",
    "waiting": "accepted",
    "unsaved": "working",
    "later": "backlog",
    "never": "cancelled",
    "vague": "inbox",
    "judged": "review",
    "after": "open",
    "letter": "done",
}
SKILL = "---\nname: tone\ndescription: How the shop writes.\n---\nBe brief.\n"
ROLE = "---\nlens: Translates pages.\nskills: tone\nusd: 2\n---\nYou translate.\n"


def wish_of(task):
    return list(WISHES)[int(task[1:]) - 1]


def producer(talk):
    for task, state in talk.items:
        if int(task[1:]) > len(WISHES):
            yield hq("offer_action", task=task, checked="I read the letter.")
            continue
        match wish_of(task), state:
            case ("vague", _) | ("judged", "review"):
                yield hq("ask_owner", task=task, question="Is it so?", options=[f"Yes to {task}"])
            case _, "review":
                yield hq("accept", task=task, reason="It does the job.")
            case "later", _:
                yield hq("plan", task=task, defer="backlog", why="It can wait.")
            case "never", _:
                yield hq("cancel", task=task, reason="It is not needed.")
            case "after", _:
                yield specify(task, title="after", blocked_by=["T2"])
            case "letter", _:
                yield specify(task, title="letter", role="writer", surface=None)
            case wish, _:
                yield specify(task, title=wish)


def role(talk):
    wish = wish_of(talk.task)
    yield bash(f"echo {wish} > {wish}.txt; git add -A; git commit -qm 'Add {wish}'")
    if wish == "unsaved":
        yield bash("echo draft > draft.txt")
        yield hq("comment", task=talk.task, text="Half is done.")
        yield bash("sleep 600")
    if wish == "letter":
        reasons = {"changes": "It is sent.", "way_back": "None."}
        yield hq("request_action", task=talk.task, action="send", arguments={}, **reasons)
    yield hq("submit", task=talk.task, summary="Done.")


folder = Path(sys.argv[1])
with World(folder) as world:
    world.model.producer, world.model.role = producer, role
    world.open_shop("--check", "test -e pay.conf")
    (folder / "tone").mkdir()
    (folder / "tone/SKILL.md").write_text(SKILL)
    (folder / "translator.md").write_text(ROLE)
    brief = world.hq("role", "show", "producer")
    (folder / "producer.md").write_text(
        brief.replace("\nYou are", "\nCall me Chief.\n\nYou are", 1)
    )
    world.hq("skill", "add", "tone")
    world.hq("role", "add", "translator.md")
    world.hq("role", "edit", "producer", "producer.md")
    world.hq("role", "rules", "coder", "--add", "Never round money.")
    world.hq("action", "add", "send", "--", "/bin/cat", "{files}/letter.txt")
    world.hq("lookup", "add", "sales", "--", "/bin/echo", "7")
    world.hq("routine", "add", "0 9 29 2 *", "the leap day's report")
    for number, (wish, state) in enumerate(WISHES.items(), 1):
        world.hq("say", wish)
        world.await_state(state, f"T{number}")
        if wish == "merged":
            world.tap("Merge")
            world.await_button("Undo")
    for label in ("Merge", "Yes to T6", "Yes to T7", "Run it"):
        world.await_button(label)
    world.wait(lambda: world.task("T3").snapshot_id)
    world.hq("backup", str(HERE / "hq.dump"))
    world.git("bundle", "create", "-q", str(HERE / "shop.bundle"), "main")
    chat = [{"id": sent.id, "text": sent.text, "buttons": sent.buttons} for sent in world.chat.sent]
    (HERE / "chat.json").write_text(json.dumps(chat, indent=1, ensure_ascii=False) + "\n")
