"""Sources from the terminal and the chat."""

import json

import pytest

from bot.commands.sources import sources
from hq_core.base.errors import Refused
from hq_core.exchange.goal_files import goal_files
from hq_core.model.goals import Goal


def test_a_script_sends_text_and_files_which_reach_the_tact_and_the_export(scene, cli, tact):
    log = scene.settings.home / "crash log.txt"
    log.write_text("Traceback")
    cli("source", "add", "alerts", "--words", "Fix it.", "--usd", "2.50", "--ask-first")
    sending = (
        "send",
        "--from",
        "alerts",
        "--key",
        "k",
        "--file",
        log,
        "--file",
        log,
        "-x",
        "fails",
    )
    assert cli(*sending) == "Filed as T1.\n"
    assert "only counted" in cli(*sending)
    (row,) = json.loads(cli("source", "list", "--json"))
    assert (row["budget"], row["words"], row["ask_first"]) == ("$2.50", "Fix it.", True)
    with scene.on("T1") as (tx, task):
        task.not_before = None
        exported = {
            "/".join(path): b"".join(parts) for path, parts in goal_files(tx, tx.get(Goal, 1))
        }
    assert exported["files/T1/attached/E1-crash_log-2.txt"] == b"Traceback"
    assert json.loads(exported["events.jsonl"])["text"] == "-x fails"
    with tact() as now:
        assert "Attached: /hq/files/T1/files/crash_log.txt, " in now.opening
        assert "It has come 2 times." in now.opening


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("send", "--from", "nobody", "x"), "There is no source 'nobody'"),
        (("send", "--from", "alerts", " "), "The event is empty"),
        (("source", "add", "alerts"), "already a source alerts"),
        (("source", "add", "My Alerts"), "small letters"),
        (("source", "add", "a", "pigeon"), "no kind of source"),
        (("source", "add", "a", "webhook", "sender=slack"), "sender: Input should be"),
        (("source", "add", "a", "webhook", "github"), "FIELD=VALUE"),
        (("source", "add", "a", "watch"), "give either lookup or tool"),
        (("source", "add", "a", "watch", "lookup=none"), "There is no lookup 'none'"),
        (("source", "set", "alerts", "--rate", "0"), "from 1 to 1,000"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, alerts, arguments, cause):
    assert cause in cli.refusal(*arguments)


def test_a_paused_source_refuses_and_one_added_again_knows_its_keys(scene, cli, alerts):
    sending = ("send", "--from", "alerts", "--key", "k", "x")
    with scene.db.write() as tx:
        sources(tx, "pause alerts")
        assert sources(tx, "").startswith("alerts (script, main) · $0.00 of $5.00 today · paused")
    assert "alerts is paused" in cli.refusal(*sending)
    cli("source", "resume", "alerts")
    cli(*sending)
    cli("source", "remove", "alerts")
    assert "no source" in cli.refusal(*sending)
    cli("source", "add", "alerts")
    assert "only counted" in cli(*sending)


def test_the_chat_adds_and_changes_a_source_only_by_a_tap(scene, cli, tact):
    scene.say("take Sentry's webhooks")
    words = "Fix each new error. " * 45
    with tact() as now:
        with pytest.raises(Refused, match=r"watch\(lookup\?"):
            now.call("propose", kind="source", fields={"name": "errors", "type": "watch"})
        hook = {"type": "webhook", "settings": '{"sender": "sentry"}', "words": words, "usd": "$3"}
        now.call("propose", kind="source", fields={"name": "errors", **hook})
        line = scene.messages()[-1]
        assert words.strip() in line.text and "/secret HOOK_ERRORS" in line.text
        assert cli("source", "list") == "No sources.\n"
        scene.press(line.buttons[0][1])
        now.call("propose", kind="source", fields={"name": "errors", "ask_first": True})
        line = scene.messages()[-1]
        assert "It may spend $3.00 a day" in line.text
        scene.press(line.buttons[0][1])
    (row,) = json.loads(cli("source", "list", "--json"))
    assert (row["settings"], row["ask_first"]) == ({"sender": "sentry"}, True)
