"""An action acts on exactly what the owner was shown, and only once that is verified."""

import subprocess

import pytest
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.model.actions import Kind
from hq_core.model.actors import HQ
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import Task
from hq_core.records.actions.catalogue import add_command
from hq_core.records.actions.definition import Definition
from hq_core.records.delivery.operations import settle
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.actions.after_merge import offer_after_landing
from hq_core.rules.actions.request import new_request
from hq_core.rules.actions.verification import verify
from hq_core.rules.delivery.merge_line import request_merge
from hq_core.rules.tasks.close import cancel
from tests.scene import PRODUCER


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-qb", "main")

    def git(self, *words):
        who = ("-c", "user.name=Owner", "-c", "user.email=owner@example.org")
        return subprocess.check_output(["git", "-C", self.path, *who, *words]).decode().strip()

    def commit(self, text):
        (self.path / "page").write_text(f"{text}\n")
        self.git("add", "page")
        self.git("commit", "-qm", text)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


def test_a_branch_clean_up_waits_for_its_recovery_bundle_to_be_verified(desk, scene, repository):
    repository.commit("one")
    repository.git("branch", "old")
    repository.git("bundle", "create", "-q", "old.bundle", "old")
    bundle = (repository.path / "old.bundle").read_bytes()
    restores = 'git clone -q --bare "$0" copy && git -C copy rev-parse --verify -q "$1"'
    desk.define(
        "prune",
        words=("git", "-C", str(repository.path), "branch", "-D", "{branch}"),
        check=("sh", "-c", restores, "{files}/old.bundle", "{branch}"),
        arguments={"branch": ""},
    )
    for content, stage, branches in ((bundle[:-30], "failed", "old"), (bundle, "done", "")):
        work = desk.deliver({"old.bundle": content}, "prune", branch="old")
        assert desk.item() == work and not scene.buttons()
        scene.accept(work)
        item = desk.item()
        assert item != work and not scene.buttons() and desk.jobs() == []
        desk.verify(item)
        assert desk.jobs() == []
        scene.tap("Run it")
        desk.work()
        assert desk.stages()[-1] == stage
        assert repository.git("branch", "--list", "old") == branches
    assert "prune was not run (OP-1): its check gave exit" in desk.chat()


def test_a_button_is_void_once_its_work_is_reopened(desk, scene):
    desk.define("send", words=("cp", "{files}/letter", str(desk.trace)), arguments={})
    scene.accept(work := desk.deliver({"letter": b"Hello"}, "send"))
    desk.verify(desk.item())
    with scene.on(work) as (tx, task):
        move(tx, task, Move.REOPEN, HQ)
    assert "out of date" in scene.tap("Run it")
    desk.work()
    assert desk.effects() == [] and "the work has changed" in desk.chat()


def test_a_file_that_was_not_delivered_is_refused_before_the_owner_sees_a_button(desk, scene):
    desk.define("send", words=("cat", "{files}/{name}"), arguments={"name": ""})
    scene.accept(desk.deliver({"letter": b"Hello"}, "send", name="other"))
    with pytest.raises(Refused, match="other was not delivered"):
        desk.verify(desk.item())


def test_a_request_goes_with_its_cancelled_work(desk, scene):
    desk.define()
    with scene.on(work := desk.deliver({"letter": b"Hello"}, "ship", to="all")) as (tx, task):
        cancel(tx, task, HQ)
    assert desk.item() == work and desk.stages() == []


def test_after_a_landing_the_action_is_offered_for_that_very_commit(desk, scene, repository):
    deploy = Definition(
        words=("sh", "-c", 'echo "$1 $(cat page)" >> "$0"', str(desk.trace), "{commit}")
    )
    first, second = repository.commit("one"), repository.commit("two")
    with scene.on(scene.accepted()) as (tx, task):
        surface = find_surface(tx, "shop")
        surface.location = str(repository.path)
        add_command(tx, Kind.ACTION, "deploy", deploy, surface, after_landing=True)
        for commit in (first, second, second):
            offer_after_landing(tx, task, Operation(surface_id=surface.id), commit)
    assert desk.stages() == ["withdrawn", "asked"]
    [offer] = [each.text for each in scene.messages() if "Run it" in dict(each.buttons)]
    assert f"On shop at {second[:12]}" in offer
    repository.commit("three")
    scene.tap("Run it")
    desk.work()
    assert desk.effects() == [f"{second} two"]
    with scene.db.read() as tx:
        assert not tx.scalar(select(Task).filter_by(state="inbox"))


def test_an_action_takes_the_merged_commit_and_says_what_landed_later(desk, scene):
    first, second = scene.accepted(), scene.accepted()
    with scene.db.write() as tx:
        deploy = Definition(words=("true",))
        command = add_command(tx, Kind.ACTION, "deploy", deploy, find_surface(tx, "shop"))
    request = new_request(command, {}, "The shop.", "Undo.", "coder-1")
    request = request.model_copy(update={"work_id": scene.task(first).id})
    with pytest.raises(Refused, match="work that is done"), scene.on(scene.say()) as (tx, item):
        verify(tx, item, PRODUCER, request, "Fine.")
    for name, commit in ((first, "a" * 40), (second, "b" * 40)):
        with scene.on(name) as (tx, task):
            settle(tx, request_merge(tx, task), Stage.DONE, after=commit)
            move(tx, task, Move.MERGE, HQ)
    with scene.on(first) as (tx, task):
        verify(tx, task, PRODUCER, request, "Fine.")
    assert f"at {'a' * 12}\nThat commit lacks what landed later: {second}" in desk.chat()
