"""Arguments stay data, and secrets stay out of sight."""

import base64
import json
from urllib.parse import quote

import psycopg
import pytest

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import keep_secret, own_transaction, setting_of
from hq_core.records.actions.definition import Definition, validate_definition
from workers.actions.definitions import query_definition
from workers.actions.runner import Runner
from workers.actions.secrets import known_secrets, redact

SECRET = "dummy/se'c\"r\\et ${HOME} é"


@pytest.fixture
def settings(tmp_path, database_url):
    return Settings(home=tmp_path, database_url=database_url)


def store_secret(settings, name, value):
    with own_transaction(settings) as tx:
        keep_secret(tx, settings, setting_of(name), value)


@pytest.fixture
def look_up(settings):
    def run(*words, value=None, pattern="", **given):
        arguments = {} if value is None else {"x": pattern}
        definition = Definition(words=words, arguments=arguments, **given)
        validate_definition(definition)
        return Runner(settings, definition, settings.home).look_up(dict.fromkeys(arguments, value))

    return run


@pytest.mark.parametrize("value", ["a; echo b", "$(echo a) `b`", "a --all", "*", "{x}", "'\"\nя"])
def test_an_argument_arrives_as_one_word(look_up, value):
    assert look_up("printf", "<%s>", "{x}", value=value).text == f"<{value}>"


def test_a_leading_dash_is_never_an_option(look_up):
    for pattern in ("", r"[\w-]+"):
        with pytest.raises(Refused, match="as an option"):
            look_up("basename", "{x}", value="--help", pattern=pattern)
    assert look_up("basename", "--", "{x}", value="--help").text == "--help\n"
    assert look_up("echo", "since={x}", value="-3").text == "since=-3\n"


@pytest.mark.parametrize("value", ["\\! echo", " .shell echo", "@file", "/a", "a/../..", "a\0", ""])
def test_a_value_that_a_program_would_obey_is_refused(look_up, value):
    with pytest.raises(Refused):
        look_up("echo", "{x}", value=value)


@pytest.mark.parametrize(
    "words",
    [
        ("{x}",),
        ("sh", "-c", "{x}"),
        ("bash", "-c", "echo {x}"),
        ("/usr/bin/python3", "-u", "{x}"),
        ("ssh", "server", "grep", "{x}"),
        ("psql", "-c", "select * from sales where id = {x}"),
        ("echo", "{x}", "|", "wc"),
        ("echo", "$TOKEN", "{x}"),
        ("echo", "{x}", "{y}"),
    ],
)
def test_a_definition_that_would_not_keep_data_as_data_is_refused(words):
    with pytest.raises(Refused):
        validate_definition(
            Definition(words=words, arguments={"x": ""}, secrets={"TOKEN": "TOKEN"})
        )


def test_a_command_gets_its_own_secrets_and_nothing_else(look_up, settings, monkeypatch):
    store_secret(settings, "SALES", SECRET)
    store_secret(settings, "OTHER", "dummy-other")
    monkeypatch.setenv("UNPREFIXED", "dummy-unprefixed")
    assert known_secrets(settings)["SALES"] == SECRET
    assert (settings.home / "hq.env").stat().st_mode & 0o777 == 0o600
    seen = dict(e.split("=", 1) for e in look_up("env", secrets={"PW": "SALES"}).text.splitlines())
    assert seen.keys() == {"PATH", "HOME", "LANG", "PW"} and seen["PW"] == "[secret]"
    echoed = look_up("sh", "-c", 'echo "$PW" >&2', secrets={"PW": "SALES"}).errors
    assert "[secret]" in echoed and "dummy" not in echoed
    with pytest.raises(Refused, match="UNPREFIXED is not set"):
        look_up("env", secrets={"UNPREFIXED": "UNPREFIXED"})


def test_a_secret_is_blanked_in_its_usual_forms():
    encoded = [base64.b64encode(f"{'u' * n}:{SECRET}".encode()).decode() for n in range(3)]
    for echo in (SECRET, json.dumps(SECRET), quote(SECRET, safe=""), *encoded):
        left = redact(echo.encode(), [SECRET])
        assert b"[secret]" in left and len(left) <= len("[secret]") + 12
    url = "postgresql://sales:dummy%40password@db/shop"
    assert redact(b"bad: dummy@password", [url]) == b"bad: [secret]"


def test_a_lookup_is_bounded_in_time_and_size(look_up):
    with pytest.raises(Refused, match="over 1 s"):
        look_up("sleep", "30", seconds=1)
    with pytest.raises(Refused, match="over 50 MiB"):
        look_up("head", "-c", "60M", "/dev/zero")


def test_an_actions_long_output_takes_no_disk_and_its_end_is_kept(settings):
    is_freed = '[ "$(stat -Lc %b /proc/$$/fd/1)" -lt 4000 ]'
    script = f"yes | head -c 20M; until {is_freed}; do sleep 0.05; done; echo the end"
    definition = Definition(words=("sh", "-c", script))
    done = Runner(settings, definition, settings.home).act(definition.words, {}, None)
    assert done.text.endswith("y\nthe end\n") and "\0" not in done.text


def test_a_postgres_lookup_only_reads(settings, database_url):
    store_secret(settings, "SALES", database_url)
    runner = Runner(settings, query_definition("SALES", (), "", (), (), 60), settings.home)
    with psycopg.connect(database_url, autocommit=True) as shop:
        shop.execute("CREATE TABLE sales AS SELECT 'чай, 5%' AS item, 1.50 AS usd, true AS paid")
        shop.execute("CREATE FUNCTION wipe() RETURNS void AS 'DELETE FROM sales' LANGUAGE sql")
        found = runner.look_up({"query": "-- all\nselect * from sales where item like '%5%';"})
        assert found.text == 'item,usd,paid\n"чай, 5%",1.50,t\n', found.errors
        for query, error in (
            ("select wipe()", "read-only"),
            ("select 1; commit; delete from sales", "multiple commands"),
            ("\\! echo hello", "syntax error"),
        ):
            refused = runner.look_up({"query": query})
            assert refused.exit_code == 1 and error in refused.errors
        assert shop.execute("SELECT count(*) FROM sales").fetchone() == (1,)
