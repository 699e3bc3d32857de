"""The first run's questions about models: whose, which two, and what they cost."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

import click

from hq_admin.accounts.checks import Verdict, check_model, plan_models
from hq_admin.connect import database
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.records.budgets.money import ZERO, parse_usd
from hq_core.records.budgets.prices import listed_price, set_price
from hq_core.records.budgets.providers import (
    CHATGPT,
    MAIN,
    USUAL_ADDRESSES,
    Kind,
    find_provider,
    key_setting,
    provider_name,
    provider_names,
    setting_of,
    wire_name,
)

OLLAMA, OTHER = "ollama", "other"
MODELS = {
    "producer_model": "Senior model, which plans and judges",
    "role_model": "Working model, which does the tasks",
}


@dataclass(frozen=True)
class Offer:
    provider: str
    title: str
    models: tuple[str, ...] = ()  # the senior one and the working one


OFFERS = (
    Offer(MAIN, "Anthropic", tuple(Settings.model_fields[name].default for name in MODELS)),
    Offer("openai", "OpenAI, with an API key", ("gpt-6.3-astra", "gpt-6.2-sol")),
    Offer(CHATGPT, "Your ChatGPT plan, with no key", ("gpt-6.3-astra", "gpt-6.2-sol")),
    Offer("gemini", "Google Gemini", ("gemini-4-argon", "gemini-4-hydrogen")),
    Offer("openrouter", "OpenRouter", ("anthropic/claude-opus-5.5", "anthropic/claude-sonnet-5.5")),
    Offer("deepseek", "DeepSeek", ("deepseek-v4-pro", "deepseek-flash")),
    Offer(OLLAMA, "Ollama, on this machine"),
    Offer(OTHER, "Another service, such as vLLM, llama.cpp or LiteLLM"),
)


@dataclass
class Answers:
    """What is to be saved, once all of it has been tried."""

    settings: dict[str, str] = field(default_factory=dict)
    prices: dict[str, tuple[Decimal, Decimal]] = field(default_factory=dict)

    def save_prices(self, settings: Settings) -> None:
        if self.prices:
            with database(settings) as (_, db), db.write(wake=False) as tx:
                for model, (input_usd, output_usd) in self.prices.items():
                    set_price(tx, model, input_usd, output_usd)


def ask_for_models(settings: Settings) -> Answers:
    """Whatever the owner has already set is not asked."""
    answers = Answers()
    given = {name: getattr(settings, name) for name in MODELS if name in settings.model_fields_set}
    if "model_api" in settings.model_fields_set or MAIN in map(provider_name, given.values()):
        answers.settings[key_setting(MAIN)] = _ask_key(settings.model_api)
        for model in dict.fromkeys(getattr(settings, name) for name in MODELS):
            check_model(settings, model, answers.settings)
        return answers

    offer = _ask_which(settings)
    name = _connect(settings, offer.provider, answers)
    proposals = _in_plan(settings, offer.models) if name == CHATGPT else offer.models
    model = None
    for place, (setting, label) in enumerate(MODELS.items()):
        if setting not in given:
            usual = proposals[place] if proposals else model and wire_name(model)
            model = _ask_model(settings, name, label, usual, answers)
            # A default that is not saved follows HQ's upgrades.
            if model != getattr(settings, setting):
                answers.settings[f"HQ_{setting.upper()}"] = model
    return answers


def _ask_which(settings: Settings) -> Offer:
    click.echo("Whose models shall the team use? You can mix providers later.")
    for number, offer in enumerate(OFFERS, 1):
        click.echo(f"  {number}. {offer.title}")
    set_up = set(provider_names(settings)) - {MAIN}
    usual = next((n for n, offer in enumerate(OFFERS, 1) if offer.provider in set_up), 1)
    chosen: int = click.prompt("Provider", usual, type=click.IntRange(1, len(OFFERS)))
    return OFFERS[chosen - 1]


def _connect(settings: Settings, name: str, answers: Answers) -> str:
    """Asks for what it takes to reach the provider, and returns its name."""
    if name == CHATGPT:
        from hq_admin.accounts.chatgpt import sign_in

        with database(settings) as (_, db):
            sign_in(db, settings)
    elif name == OTHER:
        name = click.prompt("A short name for it", "local", value_proc=_provider_name)
        api = click.prompt("Its address, such as http://localhost:8000/v1").strip()
        kinds = click.Choice([kind.value for kind in Kind])
        kind = click.prompt("Its API (chat is Chat Completions)", Kind.CHAT.value, type=kinds)
        answers.settings |= {setting_of(name, "API"): api, setting_of(name, "KIND"): kind}
        label = "Model key, or Enter for none (hidden as you type)"
        if key := click.prompt(label, "", hide_input=True, show_default=False).strip():
            answers.settings[key_setting(name)] = key
    elif name == MAIN:
        answers.settings[key_setting(name)] = _ask_key(settings.model_api)
    elif name != OLLAMA and not _has_key(settings, name):
        answers.settings[key_setting(name)] = _ask_key(next(iter(USUAL_ADDRESSES[name].values())))
    return name


def _provider_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or name in (MAIN, CHATGPT):
        raise click.BadParameter(f"use Latin letters and digits, and not {MAIN} or {CHATGPT}.")
    return name


def _has_key(settings: Settings, name: str) -> bool:
    try:
        return bool(find_provider(settings, name).key)
    except Refused:
        return False


def _ask_key(address: str) -> str:
    click.echo(
        f"HQ needs a key for {address}. This is a metered API key, not a "
        "subscription: the provider bills every token that the agents use."
    )
    key: str = click.prompt("Model key (hidden as you type)", hide_input=True)
    return key.strip()


def _in_plan(settings: Settings, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """A model that the plan lacks gives way to the plan's first that has a price."""
    provider, now = find_provider(settings, CHATGPT), datetime.now(UTC)
    priced = [name for name in plan_models(settings) if listed_price(provider, name, now)]
    return tuple(name if name in priced or not priced else priced[0] for name in wanted)


def _ask_model(
    settings: Settings, name: str, label: str, usual: str | None, answers: Answers
) -> str:
    while True:
        typed = click.prompt(label, usual).strip().removesuffix(f"@{name}")
        model = typed if name == MAIN else f"{typed}@{name}"
        verdict = check_model(settings, model, answers.settings)
        if verdict is not Verdict.UNLISTED or click.confirm(f"{name} lists no {typed}. Use it?"):
            break
    provider = find_provider(settings, name, answers.settings)
    if model not in answers.prices and not listed_price(provider, typed, datetime.now(UTC)):
        # Nobody bills for a model on the owner's own machine.
        is_free = name == OLLAMA and not provider.key
        answers.prices[model] = (ZERO, ZERO) if is_free else (_ask_usd("input"), _ask_usd("output"))
    return model


def _ask_usd(tokens: str) -> Decimal:
    while True:
        try:
            typed = click.prompt(f"Its price in dollars for a million {tokens} tokens (0 if free)")
            return parse_usd(typed, "A price")
        except Refused as wrong:
            click.echo(wrong)
