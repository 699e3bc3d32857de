import pytest

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ
from hq_core.model.inbox import Kind, Words
from hq_core.model.tasks import Origin
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.inbox.words import store_words
from hq_core.records.tasks.records import file_task
from hq_core.rules.team.sites import SEARCH, Verdict, Visit, ask_about, sites_named, verdict_on
from workers.web.address import parse_address


def visit(wanted):
    if " " in wanted:
        return Visit(SEARCH, wanted)
    address = parse_address(wanted)
    return Visit(address.site, address.url)


def verdict(scene, wanted, name="T1"):
    with scene.on(name) as (tx, task):
        return verdict_on(tx, task, visit(wanted))


def ask(scene, wanted, name="T1"):
    with scene.on(name) as (tx, task):
        ask_about(tx, task, visit(wanted), "To read\nthe manual.")
    return scene.messages()[-1]


def test_only_the_owners_own_words_open_an_address_and_no_other_on_its_site(scene):
    words = "See (https://Docs.test/pay?v=2), https://оплата.рф/цены, stripe.com. main.py, "
    words += "me@mail.ru (https://wiki.test/Tea_(meal)#Kinds) and https://wiki.test/Pay_(film)."
    scene.specify(scene.say(words), sources="https://specified.test")
    with scene.on("T1") as (tx, task):
        store_words(tx, task, Words(text="https://forward.test", kind=Kind.FORWARD, source="Ivan"))
        store_words(tx, task, Words(text="this", quote="https://quoted.test"))
    for url in (
        *("docs.test/pay?v=2", "http://docs.test/pay/", "оплата.рф/цены"),
        *("wiki.test/Tea_(meal)", "wiki.test/Pay_(film)"),
    ):
        assert verdict(scene, url) is Verdict.WRITTEN, url
    for url in ("www.docs.test/pay", "stripe.com"):
        assert verdict(scene, url) is Verdict.ALLOWED
    for url in (
        *("docs.test/secret", "docs.test/pay/secret", "stripe.com/secret", "docs.test/pay?secret"),
        *("docs.test/p%61y", "docs.test/pay///", "docs.test/pay?v=%32"),
        *("docs.test:8443/pay", "a.docs.test/pay", "docs.test.evil.test/pay"),
        *("forward.test", "quoted.test", "specified.test", "main.py", "mail.ru", "how to pay"),
    ):
        assert verdict(scene, url) is None, url


def test_a_tap_opens_more_of_a_written_site_even_if_that_is_a_private_one(scene):
    scene.specify(scene.say("See http://wiki.test/pay"))
    ask(scene, "http://wiki.test/refunds")
    scene.tap("Once")
    assert verdict(scene, "http://wiki.test/refunds") is Verdict.WRITTEN


def test_an_item_from_outside_has_no_words_and_opens_no_site(scene):
    text = "See https://event.test"
    with scene.db.write() as tx:
        for origin in (Origin.FORGE, Origin.ROUTINE):
            file_task(tx, 1, origin, HQ, text, body=text)
    assert verdict(scene, "event.test", "T1") is None
    assert verdict(scene, "event.test", "T2") is Verdict.WRITTEN


def test_once_allows_the_exact_address_that_the_line_shows_whole(scene):
    scene.specify()
    url = "https://docs.test/?q=" + "x" * 1500
    line = ask(scene, url)
    assert line.text == f"T1: allow this site? To read the manual — {url}"
    assert list(dict(line.buttons)) == ["Once", "Always for shop", "No"]
    assert ask(scene, "https://second.test").id == line.id
    scene.tap("Once")
    assert verdict(scene, url) is Verdict.ALLOWED
    assert verdict(scene, url + "y") is verdict(scene, url, scene.specify()) is None


def test_always_holds_for_the_surface_and_no_for_the_task(scene):
    scene.specify()
    other, letter = scene.specify(), scene.specify(role="writer", surface=None)
    for wanted, label in [("docs.test/a", "Always for shop"), ("how to pay", "No")]:
        ask(scene, wanted)
        scene.tap(label)
    assert verdict(scene, "docs.test/b?c", other) is Verdict.ALLOWED
    assert verdict(scene, "other words") is Verdict.REFUSED
    assert verdict(scene, "other words", other) is verdict(scene, "docs.test", letter) is None
    ask(scene, "docs.test", letter)
    scene.tap("For this task")
    assert verdict(scene, "docs.test/b", letter) is Verdict.ALLOWED
    with scene.db.write() as tx:
        find_surface(tx, "shop").allowed_sites = sites_named([""])
    assert verdict(scene, "docs.test/a") is None


def test_a_question_that_the_role_left_behind_does_not_hold_its_work(scene):
    run = scene.start(scene.specify())
    ask(scene, "docs.test")
    scene.submit(run)
    scene.check()
    scene.accept("T1")
    assert "Merge" in scene.buttons() and "Once" not in scene.buttons()


def test_sites_are_typed_as_hosts():
    assert sites_named(["Docs.test:443", SEARCH]) == ["docs.test", SEARCH]
    for wrong in ("*.docs.test", "https://docs.test"):
        with pytest.raises(Refused):
            sites_named([wrong])
