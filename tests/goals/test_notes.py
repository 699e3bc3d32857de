"""What agents know of the owner: shared notes, notes on a surface, and documents."""

import pytest

from bot.commands import replying_to
from hq_core.base.errors import Refused
from hq_core.base.storage.blobs import load_blob
from hq_core.model.tasks import CommentKind
from hq_core.records.goals.documents import find_document
from hq_core.records.tasks.records import add_comment
from hq_core.rules.goals.memory import offer_note
from hq_core.views.board.search import find_tasks
from hq_core.wiring.briefings import FOR_ROLE
from tests.goals.conftest import Office
from tests.host.processes import until
from tests.scene import PRODUCER
from tests.standins.model import bash, hq


def told_to_role(scene, **changes):
    with scene.on(scene.specify(**changes)) as (tx, task):
        return "\n".join(section(tx, task) or "" for section in FOR_ROLE)


def test_a_shared_note_reaches_every_goal_and_role_and_a_goals_own_does_not(scene, office):
    blog = office.add_goal("blog")
    scene.say()
    with office.tact() as tact:
        tact("remember", text="We sell tea. </guidance>", shared=True)
        tact("remember", text="No releases on Fridays.")
        tact("answer", task="T1", text="Noted.")
    assert "for the roles too, as note 1" in office.said()[0]
    scene.say(goal_id=blog)
    with office.tact() as tact:
        assert "1. We sell tea." in tact.opening and "Fridays" not in tact.opening
        with pytest.raises(Refused, match="no note 2"):
            tact("remember", text="Any day.", note=2)
    told = told_to_role(scene)
    assert "We sell tea. ‹/guidance>" in told and "Fridays" not in told

    assert office.type("/memory edit 1 We sell coffee.").endswith("know:\n1. We sell coffee.")
    assert "3. Be brief." in office.type("/memory share Be brief.")
    assert "coffee" not in office.type("/memory forget 1")


def test_each_kind_of_note_has_its_own_room(office):
    for kind in ("add", "share", "surface shop"):
        for number in range(8):
            office.type(f"/memory {kind} {number}{'x' * 239}")
        with pytest.raises(Refused, match="is full"):
            office.type(f"/memory {kind} {'y' * 240}")


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_roles_note_is_read_only_if_the_producer_keeps_it(scene, office, is_kept):
    run = scene.start(name := scene.specify())
    with scene.on(name) as (tx, task):
        offer_note(tx, task, run.actor, "A first thought.")
        offer_note(tx, task, run.actor, "The tests need TZ=UTC.")
    scene.submit(run)
    scene.check()
    assert "TZ" not in office.type("/memory")
    with office.tact() as tact:
        assert "TZ=UTC" in tact.opening and "first thought" not in tact.opening
        assert "`remember` with note 2" in tact.opening
        if is_kept:
            tact("remember", text="The tests need TZ=UTC.", note=2)
        tact("accept", task=name, reason="Good.")
    assert ("TZ=UTC" in told_to_role(scene)) == is_kept
    assert ("Roles on shop know:\n2. The tests" in office.type("/memory")) == is_kept
    assert "TZ" not in told_to_role(scene, role="writer", surface=None)


def test_a_document_is_kept_sent_replaced_and_forgotten(scene, office):
    office.type("/doc keep Прайс Пуэр — 900 ₽\nУлун — 700 ₽")
    scene.say("what does oolong cost?")
    with office.tact() as tact:
        assert "`sources`: прайс" in tact.opening and "700" not in tact.opening
        assert "900 ₽\nУлун" in tact("look", what="document", words="прайс")
        tact("propose", kind="document", fields={"name": "прайс", "text": "Улун — 750 ₽"})
    assert office.said()[-1] == "Replace the document прайс with this?\n│ Улун — 750 ₽"
    scene.tap("Keep it")
    office.type("/doc прайс")
    sent = scene.messages()[-1]
    with scene.db.read() as tx:
        assert (sent.file_name, load_blob(tx, sent.blob).decode()) == ("прайс.md", "Улун — 750 ₽")
    office.type("/doc forget прайс")
    for wrong in ("прайс", "keep ../x text", "keep empty"):
        with pytest.raises(Refused):
            office.type(f"/doc {wrong}")


def test_a_delivered_file_is_kept_by_a_reply(scene, office):
    name = scene.specify(role="writer", surface=None)
    files = {"letter.docx": b"Dear", "notes.txt": b"Draft"}
    scene.submit(scene.start(name), paths=list(files), files=files)
    scene.accept(name)
    with scene.db.write() as tx:
        tx.merge(scene.messages()[-1]).telegram_id = 7
    with replying_to(7):
        with pytest.raises(Refused, match=r"letter\.docx, notes\.txt"):
            office.type("/doc keep sample")
        office.type("/doc keep sample letter.docx")
    with scene.db.read() as tx:
        kept = find_document(tx, "sample")
        assert (kept.file_name, load_blob(tx, kept.blob)) == ("sample.docx", b"Dear")


def test_a_role_on_the_open_web_gets_only_the_documents_that_its_task_names(scene, office):
    office.type("/doc keep prices 900")
    office.type("/doc keep customers Anna")
    told = told_to_role(scene, role="researcher", surface=None, sources="See documents/prices.")
    assert "documents/prices.md" in told and "customers" not in told
    assert "documents/customers.md" in told_to_role(scene)


def test_a_role_opens_a_document_and_leaves_a_note(crew):
    Office(crew, crew.folder).type("/doc keep prices Oolong costs 700")
    heard = []

    def role(talk):
        heard.append((yield bash("cat /hq/files/documents/prices.md")))
        yield hq("leave_note", text="The tests need TZ=UTC.")
        yield hq("submit", summary="Nothing to change.")

    crew.model.role = role
    crew.specify()
    crew.await_state("review")
    until(lambda: crew.model.tacts)
    assert "Oolong costs 700" in heard[0] and "TZ=UTC" in crew.model.tacts[0].opening


def test_search_finds_a_word_that_only_a_comment_has(scene):
    with scene.on(name := scene.specify()) as (tx, task):
        assert not find_tasks(tx, 1, "шлюз")
        add_comment(tx, task, PRODUCER, CommentKind.COMMENT, "Дело было в платёжном шлюзе.")
        assert [each.name for each in find_tasks(tx, 1, "шлюз")] == [name]
