"""Signing in to a ChatGPT plan, and the first run's questions, against stand-ins."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import click
import httpx
import pytest
from click.testing import CliRunner
from flask import Flask, request
from pydantic import SecretStr
from sqlalchemy import text
from werkzeug.serving import make_server

from hq_admin.accounts import chatgpt
from hq_admin.accounts.checks import Verdict, check_model
from hq_admin.accounts.choose_provider import OFFERS, ask_for_models
from hq_admin.accounts.first_run import require_accounts
from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings
from hq_core.model.schema import SCHEMA
from hq_core.records.budgets.prices import listed_price, own_price
from hq_core.records.budgets.providers import find_provider, key_setting
from hq_core.records.team.brief import shipped_briefs
from hq_core.rules.budgets.admission import OPENING_TOKENS
from hq_core.rules.budgets.cool_down import Fault, note_fault
from hq_core.rules.budgets.ledger import REPLY_FLOOR
from tests.host.processes import until
from tests.roles.shelf import role_of, write
from tests.standins.chatgpt import CLIENT, SignInServer
from tests.standins.model import ModelApi
from workers.models.plan_tokens import access_token


@pytest.fixture
def openai(monkeypatch):
    with closing(SignInServer()) as server:
        monkeypatch.setattr(
            "pydantic_ai.providers.openai_chatgpt._TOKEN_URL", f"{server.url}/token"
        )
        monkeypatch.setattr(chatgpt, "OAUTH_API", server.url)
        monkeypatch.setattr("workers.models.plan_sign_in.USUAL_PORT", 0)
        monkeypatch.setenv("HQ_PROVIDER_CHATGPT_API", server.url)
        yield server


@pytest.fixture
def log_in(scene, openai, monkeypatch):
    """Signs in while the owner pastes what `owner` makes of the redirect. Returns what HQ said."""

    def run(owner=lambda redirect: f"{redirect}\n"):
        said, (terminal, keyboard) = [], os.pipe()
        monkeypatch.setattr(click, "echo", said.append)
        with os.fdopen(terminal) as typed, ThreadPoolExecutor() as pool:
            monkeypatch.setattr("sys.stdin", typed)
            done = pool.submit(chatgpt.sign_in, scene.db, scene.settings)
            address = until(lambda: said)[0].splitlines()[2]
            os.write(keyboard, owner(openai.approve(address)).encode())
            os.close(keyboard)
            done.result()
        return "\n".join(said)

    return run


def test_a_pasted_address_signs_in_and_no_token_is_shown_or_stored_in_the_clear(
    scene, openai, log_in
):
    said = log_in(lambda good: f"\nhello\n{good.replace('state=', 'state=x')}\n '{good}' \n")
    assert said.count("That is not the answer") == 2
    assert access_token(scene.db, scene.settings) == openai.access_token
    with scene.db.read() as tx:
        stored = str([tx.execute(text(f"TABLE {name}")).all() for name in SCHEMA.tables])
    seen = said + stored + (scene.settings.home / "hq.env").read_text()
    assert not [token for token in openai.issued if token in seen]


def test_the_browsers_own_redirect_signs_in_and_hq_registers_once(scene, openai, log_in):
    def browse(redirect):
        def loads():
            with suppress(httpx.ConnectError):
                return httpx.get(redirect, trust_env=False)

        until(loads)
        return ""

    log_in(browse)
    log_in()
    first, second = openai.authorized
    assert (first["client_id"], second["client_id"]) == ("dynamic_agent_client", CLIENT)
    assert first["ext_agent_host_id"] == second["ext_agent_host_id"]


def test_a_refused_sign_in_keeps_the_earlier_one(scene, openai, log_in):
    log_in()
    earlier = openai.access_token
    with pytest.raises(Refused, match="access_denied"):
        log_in(lambda redirect: redirect.replace("code=", "error=access_denied&x=") + "\n")
    with pytest.raises(Refused, match="invalid_grant"):
        log_in(lambda redirect: redirect.replace("code=", "code=0") + "\n")
    openai.withholds_plan = True
    with pytest.raises(Refused, match="did not let HQ use your plan"):
        log_in()
    assert access_token(scene.db, scene.settings) == earlier
    openai.withholds_plan = False
    log_in()
    assert [asked.get("prompt") for asked in openai.authorized[-2:]] == [None, "consent"]


def test_work_waits_for_a_sign_in_and_goes_on_with_one(scene, cli, openai, log_in):
    cli("role", "set", "coder", "--model", "gpt-6.1-sol@chatgpt")
    assert scene.start(scene.specify()) is scene.start("T1") is None
    [told] = scene.messages()
    assert "hq login chatgpt" in told.text
    with scene.db.write() as tx:
        note_fault(tx, "chatgpt", Fault.KEY, None, by_probe=False)
    log_in()
    assert scene.start("T1").model == "gpt-6.1-sol@chatgpt"


def test_of_many_that_need_a_token_one_renews_it(scene, openai):
    def others_are_waiting():
        waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        with scene.db.read() as tx:
            return tx.scalar(text(f"{waiting} AND datname = current_database()")) == 3

    openai.sign_in(scene.db, scene.settings, lasting=timedelta(minutes=3))
    openai.before_renewal = lambda: until(others_are_waiting)
    with ThreadPoolExecutor(4) as pool:
        tokens = set(pool.map(lambda _: access_token(scene.db, scene.settings), range(4)))
    assert tokens == {openai.access_token} and len(openai.issued) == 4


def test_an_outage_keeps_the_sign_in_and_only_a_refusal_ends_it(scene, openai):
    openai.sign_in(scene.db, scene.settings, lasting=timedelta(0))
    openai.outage = True
    with pytest.raises(Unavailable, match="502"):
        access_token(scene.db, scene.settings)
    openai.outage = False
    assert access_token(scene.db, scene.settings) == openai.issued[2]
    scene.now += timedelta(hours=1)
    openai.refresh_token = "another"
    with pytest.raises(Refused, match="hq login chatgpt"):
        access_token(scene.db, scene.settings)


def test_a_host_with_another_vault_key_is_told_so(scene, openai):
    openai.sign_in(scene.db, scene.settings)
    with pytest.raises(Refused, match="HQ_VAULT_KEY"):
        access_token(scene.db, scene.settings.model_copy(update={"vault_key": SecretStr("x")}))


def test_signing_out_revokes_and_forgets(scene, openai):
    openai.sign_in(scene.db, scene.settings)
    assert chatgpt.sign_out(scene.db, scene.settings) == "Signed out."
    assert openai.revoked == [openai.refresh_token]
    with pytest.raises(Refused, match="not signed in"):
        access_token(scene.db, scene.settings)


@pytest.fixture
def lab():
    """Answers only the free requests of Chat Completions, Responses and Gemini."""
    app = Flask(__name__)

    @app.get("/v1/models")
    def models():
        if request.headers.get("authorization") != "Bearer good":
            return {"error": {"message": "Incorrect API key"}}, 401
        return {"data": [{"id": name} for name in ("qwen3:latest", "gpt-6.3-astra", "gpt-6.2-sol")]}

    @app.get("/v1beta/models/<name>")
    def model(name):
        if request.headers.get("x-goog-api-key") != "good":
            return {"error": {"details": [{"reason": "API_KEY_INVALID"}]}}, 400
        return {"name": name} if name == "qwen3" else ({"error": {"message": "Not found"}}, 404)

    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.mark.parametrize("kind", ["chat", "responses", "gemini"])
def test_each_kind_of_provider_is_checked_with_a_free_request(scene, lab, kind):
    def check(model, key="good"):
        given = {"API": lab, "KIND": kind, "KEY": key}
        return check_model(
            scene.settings, model, {f"HQ_PROVIDER_LAB_{k}": v for k, v in given.items()}
        )

    with pytest.raises(Refused, match=r"does not accept the model key.*HQ_PROVIDER_LAB_KEY"):
        check("qwen3@lab", "bad")
    if kind == "gemini":
        assert check("qwen3@lab") is Verdict.WORKS
        with pytest.raises(Refused, match="Not found"):
            check("qwen@lab")
    else:
        assert (check("qwen3@lab"), check("qwen@lab")) == (Verdict.LISTED, Verdict.UNLISTED)


def answers_to(scene, *typed):
    with CliRunner().isolation("".join(f"{line}\n" for line in typed)) as (*_, output):
        answers = ask_for_models(scene.settings)
        return answers, output.getvalue().decode()


def test_the_first_run_proposes_two_models_and_then_needs_no_anthropic_key(scene, lab, monkeypatch):
    monkeypatch.setenv("HQ_PROVIDER_OPENAI_API", lab)
    answers, said = answers_to(scene, "", "bad", "", "", "good", "", "")
    assert f"a key for {lab}" in said and "does not accept the model key" in said
    assert answers.settings == {
        "HQ_PROVIDER_OPENAI_KEY": "good",
        "HQ_PROVIDER_OPENAI_API": lab,
        "HQ_PRODUCER_MODEL": "gpt-6.3-astra@openai",
        "HQ_ROLE_MODEL": "gpt-6.2-sol@openai",
    }
    chosen = {"producer_model": "gpt-6.3-astra@openai", "role_model": "gpt-6.2-sol@openai"}
    require_accounts(scene.settings.model_copy(update=chosen), "model_key")
    with pytest.raises(Refused, match="HQ_MODEL_KEY"):
        require_accounts(scene.settings, "model_key")


def test_the_first_runs_usual_answers_save_only_anthropics_key(scene):
    with closing(ModelApi("good")) as anthropic:
        # The stand-in takes the default's place, so that the owner has set nothing.
        scene.settings = Settings.model_construct(
            set(), model_api=anthropic.url, home=scene.settings.home
        )
        answers, said = answers_to(scene, "", "bad", "", "", "good", "", "")
    assert "Provider [1]" in said and answers.settings == {"HQ_MODEL_KEY": "good"}


def test_the_first_run_takes_any_service_and_asks_its_price(scene, lab):
    wrong_address = (len(OFFERS), "My GPU", "gpu", "localhost:8000", f"{lab}/api", "", "good")
    no_key = ("", "gpu", lab, "", "")
    right = ("", "gpu", lab, "", "good", "qwen", "n", "qwen3", "free", 0, "$1", "")
    answers, said = answers_to(scene, *wrong_address, *no_key, *right)
    for each in ("start it with http", "is no model API", "wants a key", "It has: qwen3:latest"):
        assert each in said
    assert answers.settings["HQ_PROVIDER_GPU_KIND"] == "chat"
    assert answers.settings["HQ_PRODUCER_MODEL"] == answers.settings["HQ_ROLE_MODEL"] == "qwen3@gpu"
    answers.save_prices(scene.settings)
    with scene.db.read() as tx:
        assert own_price(tx, "qwen3@gpu").tiers[0].output == 1


def test_the_first_run_proposes_only_what_the_plan_includes(scene, openai, monkeypatch):
    monkeypatch.setattr(chatgpt, "sign_in", openai.sign_in)
    assert answers_to(scene, 3, "", "")[0].settings == {
        "HQ_PRODUCER_MODEL": "gpt-6.1-sol@chatgpt",
        "HQ_ROLE_MODEL": "gpt-6.2-sol@chatgpt",
    }


@pytest.mark.parametrize(
    "offer", [each for each in OFFERS if each.models], ids=lambda o: o.provider
)
def test_each_proposed_model_has_a_price_that_a_tact_can_pay(scene, offer):
    provider = find_provider(scene.settings, offer.provider, {key_setting(offer.provider): "k"})
    for model in offer.models:
        opening = listed_price(provider, model, datetime.now(UTC)).worst(
            OPENING_TOKENS, REPLY_FLOOR
        )
        assert 0 < 4 * opening < shipped_briefs()["producer"].usd


def test_an_agent_files_claude_model_becomes_the_teams_own(scene, cli, tmp_path, monkeypatch):
    for setting in ("HQ_PRODUCER_MODEL", "HQ_ROLE_MODEL"):
        monkeypatch.setenv(setting, "gpt-6.2-sol@chatgpt")
    front = "description: Hunts.\nmodel: claude-opus-4-5\neffort: high"
    cli("role", "add", write(tmp_path / "hunter.md", f"---\n{front}\n---\nYou hunt."))
    role = role_of(scene, "hunter")
    assert (role.model, role.effort) == ("gpt-6.2-sol@chatgpt", "high")
