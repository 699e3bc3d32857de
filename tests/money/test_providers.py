from datetime import UTC, datetime

import pytest

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.records.budgets.prices import listed_price
from hq_core.records.budgets.providers import find_provider, provider_names

NOW = datetime(2027, 1, 2, tzinfo=UTC)


def provider(home, name, **parts):
    lines = [f"HQ_PROVIDER_{name}_{part}={value}".strip() for part, value in parts.items()]
    (home / "hq.env").write_text("\n".join(lines))
    return find_provider(Settings(home=home), name)


@pytest.mark.parametrize(
    ("name", "api", "kind", "expected"),
    [
        ("openai", "", "", "responses https://api.openai.com/v1"),
        ("openai", "http://proxy", "", "responses http://proxy/v1"),
        ("chatgpt", "", "", "responses https://api.openai.com/v1"),
        ("gemini", "", "", "gemini https://generativelanguage.googleapis.com"),
        ("gemini", "http://proxy/v1beta/", "", "gemini http://proxy"),
        ("deepseek", "", "", "chat https://api.deepseek.com/v1"),
        ("deepseek", "https://api.deepseek.com", "", "chat https://api.deepseek.com/v1"),
        ("deepseek", "https://api.deepseek.com/anthropic", "", "messages https://api.deepseek.com/anthropic"),
        ("moonshot", "https://api.moonshot.ai/anthropic", "", "messages https://api.moonshot.ai/anthropic"),
        ("openrouter", "", "", "messages https://openrouter.ai/api"),
        ("openrouter", "https://openrouter.ai/api/v1", "", "messages https://openrouter.ai/api"),
        ("openrouter", "https://openrouter.ai/api", "chat", "chat https://openrouter.ai/api/v1"),
        ("ollama", "", "", "messages http://localhost:11434"),
        ("ollama", "", "Chat", "chat http://localhost:11434/v1"),
        ("lab", "http://lab/v1/", "", "messages http://lab"),
        ("lab", "http://v1", "", "messages http://v1"),
        ("lab", "http://lab/", "chat", "chat http://lab/v1"),
        ("lab", "http://lab/paas/v4/", "chat", "chat http://lab/paas/v4"),
    ],
)  # fmt: skip
def test_a_provider_has_the_address_that_its_client_wants(tmp_path, name, api, kind, expected):
    found = provider(tmp_path, name, KEY="k", API=api, KIND=kind)
    assert f"{found.kind} {found.api}" == expected
    assert found.is_plan == (name == "chatgpt")
    assert provider_names(Settings(home=tmp_path)) == ["main", name]


@pytest.mark.parametrize(
    ("name", "kind", "fix"),
    [
        ("lab", "openai", "HQ_PROVIDER_LAB_KIND is wrong: choose from messages, chat"),
        ("chatgpt", "chat", "choose from responses"),
        ("groq", "gemini", "set HQ_PROVIDER_GROQ_API"),
    ],
)
def test_a_kind_that_cannot_work_is_refused(tmp_path, name, kind, fix):
    with pytest.raises(Refused, match=fix):
        provider(tmp_path, name, KEY="k", KIND=kind)


@pytest.mark.parametrize("api", ["", "http://proxy"])
@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("openai", "gpt-6.1-sol"),
        ("chatgpt", "gpt-6.1-sol"),
        ("gemini", "gemini-3.8-flash"),
        ("deepseek", "deepseek-v4-pro"),
        ("groq", "openai/gpt-oss-120b"),
        ("mistral", "mistral-large-latest"),
        ("moonshot", "kimi-k2.5"),
        ("xai", "grok-4.3"),
    ],
)
def test_each_vendors_models_have_a_price_also_behind_a_proxy(tmp_path, name, model, api):
    price = listed_price(provider(tmp_path, name, KEY="k", API=api), model, NOW)
    assert price.tiers[0].output > price.tiers[0].input > 0
