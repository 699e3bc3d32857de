"""Secrets are in Postgres for every host, and only the key opens them."""

import pytest
from click.testing import CliRunner

import hq_admin.commands.secret  # noqa: F401
from hq_admin.commands import hq
from hq_admin.doctor.host import secrets
from hq_admin.exchange.restore import restore
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.settings_file import store_setting
from hq_core.base.storage.named_secrets import find_secret, keep_secret, require_secret
from hq_core.base.storage.vault import vault_key
from workers.backups.dumps import dump
from workers.base.forge_tokens import save_token, token_for
from workers.base.git_address import Address

SALES, SHOP = "HQ_SECRET_SALES", Address("https://git.test", "ann/shop")


def keep(scene, value):
    with scene.db.write() as tx:
        keep_secret(tx, scene.settings, SALES, value)


def other_host(scene, key=""):
    return Settings(home=scene.settings.home / "other", database_url=scene.db.url, vault_key=key)


def test_another_host_needs_only_the_key_and_gets_each_value_as_it_was(scene):
    save_token(scene.settings, SHOP, "dummy-token")
    other = other_host(scene, vault_key(scene.settings))
    assert token_for(other, SHOP) == "dummy-token"
    for value in ("a\\\\b", "ends with \\", "it's\ntwo lines", " # ${HOME} é "):
        keep(scene, value)
        assert require_secret(other, SALES) == value
    assert "dummy" not in (scene.settings.home / "hq.env").read_text()
    for value in ("", "a\0b", "\ud800", "x" * 16_001):
        with pytest.raises(Refused, match="1 to 16,000"):
            keep(scene, value)
    with pytest.raises(Refused, match="/secret OTHER"):
        require_secret(other, "HQ_SECRET_OTHER")


def test_a_variable_wins_then_the_file_and_a_new_value_replaces_the_files(scene, monkeypatch):
    keep(scene, "vault")
    store_setting(scene.settings, SALES, "file")
    assert find_secret(scene.settings, SALES) == "file"
    keep(scene, "newer")
    assert find_secret(scene.settings, SALES) == "newer"
    monkeypatch.setenv(SALES, "variable")
    assert find_secret(scene.settings, SALES) == "variable"


def test_a_restore_without_the_key_brings_all_else_and_names_the_secrets(scene, tmp_path, capsys):
    keep(scene, "dummy-password")
    scene.say("cards fail")
    dump(scene.db.url, tmp_path / "backup")
    scene.db.engine.dispose()
    (other := other_host(scene)).home.mkdir()
    restore(other, tmp_path / "backup", overwrite=True)
    assert scene.task("T1").title == "cards fail"
    assert "does not open these secrets: SALES." in capsys.readouterr().err
    assert any("secrets: SALES." in message.text for message in scene.messages())
    with pytest.raises(Refused, match="SALES was saved with another HQ_VAULT_KEY"):
        find_secret(other, SALES)
    with scene.db.write() as tx:
        assert "SALES" in next(secrets(tx, other)).what
        keep_secret(tx, other, SALES, "again")
        assert not list(secrets(tx, other))


def test_the_commands(scene):
    env = {"HQ_HOME": str(scene.settings.home), "HQ_DATABASE_URL": scene.db.url}

    def secret(*words, typed=None):
        done = CliRunner().invoke(hq, ["secret", *words], input=typed, env=env)
        return done.output + str(done.exception or "")

    assert "new HQ_VAULT_KEY" in secret("set", "SALES", typed="\ufeffdummy\r\n")
    assert find_secret(scene.settings, SALES) == "dummy"
    secret("set", "HQ_FORGE_TOKEN_GIT_TEST", typed="dummy-token")
    assert token_for(scene.settings, SHOP) == "dummy-token"
    store_setting(scene.settings, "HQ_SECRET_OLD", "dummy")
    listed = secret("list").split()
    assert listed[-4:] == ["OLD", "hq.env", "SALES", "Postgres"]
    assert "removed" in secret("remove", "OLD") and "removed" in secret("remove", "SALES")
    assert "no secret SALES" in secret("remove", "SALES")
