"""The real `hq up`, agents and scanner against a real Gitea."""

import psycopg
import pytest

from tests.forges.test_contract import on_base
from tests.standins.model import FIX, bash, hq, specify
from tests.standins.model import agreeable_producer as agree


def producer(talk):
    if 'from="forge"' in talk.opening:
        yield specify("T1", outcome="Cards work, and the file says since when.")
    yield from agree(talk)


def coder(talk):
    is_rework = "Say since when" in talk.opening
    yield bash("echo '# since today' >> pay.conf && git commit -qam Date" if is_rework else FIX)
    yield hq("submit", task=talk.task, summary="Cards are accepted.")


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_from_words_through_a_pull_request_to_merged_and_undone(world, forge, shop):
    world.model.producer, world.model.role = producer, coder
    world.start()
    add = ("surface", "add", "shop")
    assert "HQ needs a Gitea token" in world.refusal(*add, forge.url)
    with_token = forge.url.replace("://", f"://{forge.token}@")
    assert "It is on Gitea" in world.hq(*add, with_token, "--check", "test -s pay.conf")
    world.await_output("HQ is up")
    world.hq("say", "my cousin Vera says that card payments fail")
    (pull,) = world.wait(forge.pulls, 120)
    assert "test -s pay.conf  →  exit 0" in pull["body"] and "Vera" not in str(pull)

    forge.report(first := pull["head"]["sha"], "failure")
    forge.review(pull["number"], "colleague", "COMMENT", inline=["Say since when."])
    world.wait(lambda: "since today" in on_base(shop, "cat pay.conf", pull["head"]["ref"]), 120)
    second = on_base(shop, "git rev-parse HEAD", pull["head"]["ref"])
    assert second != first
    forge.report(second, "success")
    world.tap("Merge")
    world.await_state("done")
    assert on_base(shop, "cat pay.conf") == "accepted\n# since today"
    assert pull["html_url"] in world.hq("show", "T1")

    world.tap("Undo")
    world.tap("Yes, undo it")
    undoing = world.wait(lambda: forge.pulls()[1:])[0]
    forge.report(undoing["head"]["sha"], "success")
    world.await_button("Do it again")
    assert (world.task().state, on_base(shop, "cat pay.conf")) == ("open", "declined")

    world.stop()
    holders = [
        path.name
        for path in world.home.rglob("*")
        if path.is_file() and forge.token.encode() in path.read_bytes()
    ]
    assert holders == []
    assert forge.token not in world.log.read_text() + dump_of(world.db.url)
    assert all(forge.token not in str(talk.requests) for talk in world.model.conversations)


def dump_of(url):
    with psycopg.connect(url) as db:
        tables = db.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        ).fetchall()
        return str([db.execute(f'SELECT t::text FROM "{name}" t').fetchall() for (name,) in tables])
