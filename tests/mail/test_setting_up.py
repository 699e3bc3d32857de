"""Adding ready-made actions, from the terminal and from the chat."""

import json

import pytest

from hq_admin.commands import actions  # noqa: F401 (it registers itself)
from hq_core.base.errors import Refused
from hq_core.base.storage.named_secrets import name_of
from hq_core.model.actions import Kind
from hq_core.model.chat import Question
from hq_core.model.forges import Hosting
from hq_core.model.forges import Kind as ForgeKind
from hq_core.records.actions.catalogue import listing
from hq_core.records.chat.secret_requests import GIVEN, open_request
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.sources.lookup import all_sources
from hq_core.rules.forges.forge_link import set_hosting
from hq_core.wiring.buttons import choose
from tests.mail.conftest import keep
from tests.mail.servers import PASSWORD
from tests.proposals.conftest import desk, office  # noqa: F401
from tests.roles.conftest import cli  # noqa: F401


def added(scene):
    with scene.db.read() as tx:
        return {each["name"]: each["command"] for each in listing(tx, Kind.ACTION)}


def give_secret(desk, value):  # noqa: F811
    """The owner taps, and types the value that HQ asks for."""
    desk.agree()
    with desk.scene.db.read() as tx:
        request = open_request(tx)
    keep(desk.scene, name := name_of(request.setting), value)
    with desk.scene.db.write() as tx:
        choose(tx, tx.get_one(Question, request.question_id), GIVEN)
    return name, desk.work()


def test_a_mailbox_is_added_only_once_its_password_works(desk, scene, account, smtp):  # noqa: F811
    shown = desk.propose("mail", address=account.user, imap=account.server, smtp=smtp.server)
    assert smtp.server in shown and account.server.removeprefix("imaps://") in shown
    name, said = give_secret(desk, "a wrong password")
    assert "refused the login" in said and f"/secret {name}" in said and added(scene) == {}
    keep(scene, name, PASSWORD)
    assert "mail is added" in desk.agree()
    assert added(scene) == {"mail": f"mail from {account.user} through {smtp.server}"}
    with scene.db.read() as tx:
        assert [each.kind for each in all_sources(tx)] == ["mailbox"]
    # The kept password is not offered to another server.
    assert name not in desk.propose("mail", address=account.user, imap="other.example", name="b")


def test_a_hook_and_a_channel_are_added_and_removed_from_the_chat(desk, scene):  # noqa: F811
    desk.propose("hook", name="deploy", about="Deploys the shop.", after_merge="shop")
    name, _ = give_secret(desk, "https://deploy.example/key-123456")
    desk.propose("channel", chat="t.me/tea_news")
    desk.agree()
    assert added(scene) == {"deploy": f"POST {name}", "post": "post to @tea_news"}
    assert "Remove the action post?" in desk.propose("remove", what="action", name="post")
    desk.agree()
    assert list(added(scene)) == ["deploy"]


def test_comments_are_proposed_only_for_a_surface_on_a_forge(desk, scene):  # noqa: F811
    with scene.db.write() as tx:
        hosting = Hosting(kind=ForgeKind.GITEA, site="https://git.example", repository="acme/shop")
        set_hosting(tx, find_surface(tx, "shop"), hosting)
    assert "acme/shop" in desk.propose("comments", surface="shop") and added(scene) == {}
    desk.agree()
    assert list(added(scene)) == ["comment"] and "shop" in added(scene)["comment"]
    with scene.db.write() as tx:
        set_hosting(tx, find_surface(tx, "shop"), None)
    with pytest.raises(Refused, match="not on GitHub or Gitea"):
        desk.propose("comments", surface="shop", name="other")


def test_the_terminal_adds_them_with_no_command(cli):  # noqa: F811
    cli("action", "add", "mail", "--smtp", "Smtp.example.com:587", "--from", "a@example.com",
        "--secret", "MAIL")  # fmt: skip
    cli("action", "add", "deploy", "--https", "https://ci.example/go", "--arg", "ref=v[0-9]+")
    deploy, mail = json.loads(cli("action", "list", "--json"))
    assert mail["command"] == "mail from a@example.com through smtp.example.com:587"
    assert (mail["secrets"], deploy["arguments"]) == ("MAIL", {"ref": "v[0-9]+"})


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("--smtp smtp.example.com --from a@example.com", "needs --from ADDRESS, and --secret"),
        ("--channel @tea_news --https HOOK", "Give one of"),
        ("--channel @tea_news -- echo hi", "with no command"),
        ("--channel t.me/+invite", "Write the channel as @name"),
        ("--channel @tea_news --arg x", "takes no --arg"),
        ("--comment shop", "not on GitHub or Gitea"),
        ("--https http://ci.example", "one https:// URL"),
    ],
)
def test_wrong_options_are_named(cli, scene, options, why):  # noqa: F811
    assert why in cli.refusal("action", "add", "it", *options.split())
    assert added(scene) == {}
