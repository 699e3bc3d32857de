"""Amounts, prices, bounds and usage, as functions of plain values."""

from datetime import UTC, datetime
from decimal import Decimal

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr
from pydantic_ai.messages import ModelResponse, TextPart

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.records.budgets.money import parse_usd
from hq_core.records.budgets.prices import Usage, listed_price
from hq_core.records.budgets.providers import (
    ANTHROPIC,
    Provider,
    find_provider,
    provider_name,
    wire_name,
)
from workers.agents.first_step import is_exploring
from workers.base.tool import Picture, Reply
from workers.models.conversation import Call, Conversation
from workers.models.size import PICTURE_TOKENS

NOW = datetime(2027, 1, 1, tzinfo=UTC)
MODEL = "claude-sonnet-5-5"
MODELS = st.sampled_from([MODEL, "claude-opus-5-5", "claude-haiku-5-5", "claude-sonnet-4-5"])
TOKENS = st.integers(0, 120_000)


def price(model, api=ANTHROPIC):
    return listed_price(Provider("main", api, SecretStr("")), model, NOW)


def test_amounts_are_read_as_people_write_them():
    same = ("5", "$5", "5.00", " $ 5 ", "5$", "5,00", "5 USD")
    assert {parse_usd(text, "It") for text in same} == {5}
    assert [parse_usd(text, "It") for text in ("1,000", ".1", "0")] == [1000, Decimal("0.1"), 0]


@pytest.mark.parametrize(
    "text", ["-1", "$-1", "", "five", "NaN", "inf", "1e3", "0,500", "9" * 5000]
)
def test_other_amounts_are_refused_by_name(text):
    with pytest.raises(Refused, match="The daily budget"):
        parse_usd(text, "The daily budget")


@given(MODELS, TOKENS, TOKENS, TOKENS, TOKENS, TOKENS)
def test_a_cost_is_the_librarys_and_never_above_the_worst(model, plain, out, read, written, hour):
    usage = Usage(plain, out, read, written, hour)
    theirs = genai_prices.Usage(
        input_tokens=usage.context,
        output_tokens=out,
        cache_read_tokens=read,
        cache_write_tokens=written + hour,
        cache_write_1h_tokens=hour,
    )
    cost = price(model).cost(usage)
    assert cost == genai_prices.calc_price(theirs, model, provider_id="anthropic").total_price
    # HQ never asks for the hour's cache, which is dearer.
    assert hour or cost <= price(model).worst(usage.context, out)


@given(MODELS, TOKENS, st.decimals(0, 3, places=4))
def test_the_longest_reply_is_paid_for_and_little_is_left_over(model, context, usd):
    reply = price(model).longest_reply(usd, context, 32_000)
    assert reply == 0 or price(model).worst(context, reply) <= usd
    assert reply == 32_000 or price(model).worst(context, reply + 2) > usd


def test_a_price_is_the_providers_own_and_never_a_guess():
    router = "https://openrouter.ai/api"
    assert price("qwen/qwen3-coder", router).tiers[0].output > 0
    assert price("qwen/qwen3-coder:free", router).worst(1000, 1000) == 0
    assert price("openrouter/auto", router) is None
    assert price("gpt-oss:20b", "http://localhost:11434") is None
    assert price(MODEL, "http://localhost:4000") == price(MODEL)


def test_a_model_names_its_provider_after_an_at_sign():
    names = ("qwen3:8b@ollama", "qwen3:8b", "claude-x@20250101", "@preset/code@OpenRouter")
    assert [(wire_name(name), provider_name(name)) for name in names] == [
        ("qwen3:8b", "ollama"),
        ("qwen3:8b", "main"),
        ("claude-x@20250101", "main"),
        ("@preset/code", "openrouter"),
    ]


def test_a_providers_key_comes_only_from_its_own_setting(tmp_path, monkeypatch):
    settings = Settings(home=tmp_path, model_key="main-key")
    monkeypatch.setenv("OPENROUTER_API_KEY", "in-the-shell")
    with pytest.raises(Refused, match="HQ_PROVIDER_OPENROUTER_KEY"):
        find_provider(settings, "openrouter")
    saved = (
        '\ufeffHQ_PROVIDER_OPENROUTER_KEY="stored"\r\nexport HQ_PROVIDER_LAB_API=http://lab/v1/\r\n'
    )
    (tmp_path / "hq.env").write_text(saved)
    assert find_provider(settings, "openrouter").headers["authorization"] == "Bearer stored"
    monkeypatch.setenv("HQ_PROVIDER_OPENROUTER_KEY", "newer")
    assert find_provider(settings, "openrouter").headers["authorization"] == "Bearer newer"
    lab = find_provider(settings, "lab")
    assert (lab.api, lab.headers) == ("http://lab", {})
    assert find_provider(settings, "main").headers == {"x-api-key": "main-key"}


def test_the_bound_is_the_last_usage_plus_what_was_appended():
    def most(reply, usage=Usage(40_000, 10)):  # noqa: B008
        conversation = Conversation("A brief.", [])
        conversation.tell("word " * 40_000)
        assert conversation.size.most > 200_000
        conversation.add_response(ModelResponse([TextPart("ok")]), usage)
        conversation.add_result(Call("1", "Read", {}), reply)
        return conversation.size.most

    assert 42_000 < most(Reply("я" * 1000)) < 42_300
    picture = Picture(b"ABC" * 100_000, "image/png")
    assert 0 < most(Reply("", pictures=(picture,))) - 40_000 - PICTURE_TOKENS < 300
    assert most(Reply("\ufdfa" * 1000)) > 70_000
    assert most(Reply("more"), usage=None) > 200_000


def test_start_up_lasts_while_an_agent_only_looks():
    def stepped(name, command=""):
        return not is_exploring(Call("1", name, {"command": command}))

    assert not stepped("Read")
    assert not stepped("Bash", "cd src && git log -3 2>&1 | head")
    assert all(stepped("Bash", command) for command in ("pytest", "cat a > b", "ls; sed -i s/a/b/"))
    assert stepped("Edit")
