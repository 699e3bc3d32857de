"""The first run's questions about models: whose, which two, and what they cost."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

import click

from hq_admin.accounts.checks import Verdict, check_model, listed_models, plan_models
from hq_admin.accounts.provider_access import ask_key, ask_service, has_key
from hq_admin.accounts.retry import until_it_works
from hq_admin.connect import database
from hq_admin.output import echo
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.records.budgets.money import ZERO, parse_usd
from hq_core.records.budgets.prices import listed_price, set_price
from hq_core.records.budgets.providers import (
    CHATGPT,
    MAIN,
    Kind,
    Provider,
    find_provider,
    provider_name,
    provider_names,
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
    given = [name for name in MODELS if name in settings.model_fields_set]
    providers = [provider_name(getattr(settings, name)) for name in given]
    if "model_api" in settings.model_fields_set or MAIN in providers:
        find_provider(settings, MAIN)  # no answer mends a bad address
        return until_it_works(lambda: _ask_main_key(settings))

    click.echo("Whose models shall the team use? You can mix providers later.")
    for number, offer in enumerate(OFFERS, 1):
        click.echo(f"  {number}. {offer.title}")
    set_up = set(provider_names(settings)) - {MAIN}
    chosen = next((n for n, offer in enumerate(OFFERS, 1) if offer.provider in set_up), 1)

    def ask() -> Answers:
        nonlocal chosen
        chosen = click.prompt("Provider", chosen, type=click.IntRange(1, len(OFFERS)))
        return _ask_about(settings, OFFERS[chosen - 1], given)

    return until_it_works(ask)


def _ask_main_key(settings: Settings) -> Answers:
    answers = Answers(ask_key(settings, MAIN))
    for model in dict.fromkeys(getattr(settings, name) for name in MODELS):
        check_model(settings, model, answers.settings)
    return answers


def _ask_about(settings: Settings, offer: Offer, given: list[str]) -> Answers:
    answers, name, proposals = Answers(), offer.provider, offer.models
    if name == CHATGPT:
        proposals = _in_plan(settings, proposals)
    elif name == OTHER:
        name, answers.settings = ask_service()
    elif name != OLLAMA and not has_key(settings, name):
        answers.settings = ask_key(settings, name)
    usual = None if proposals else _show_models(find_provider(settings, name, answers.settings))
    for place, (setting, label) in enumerate(MODELS.items()):
        if setting not in given:
            model = _ask_model(
                settings, name, label, proposals[place] if proposals else usual, answers
            )
            usual = wire_name(model)
            # A default that is not saved follows HQ's upgrades.
            if model != getattr(settings, setting):
                answers.settings[f"HQ_{setting.upper()}"] = model
    return answers


def _show_models(provider: Provider) -> str | None:
    """Returns the model of a server that has only one. Some Messages services have no list."""
    has_list = provider.kind in (Kind.CHAT, Kind.RESPONSES) or provider.name == OLLAMA
    if names := listed_models(provider) if has_list else []:
        echo(f"It has: {one_line(', '.join(names), 400)}")
    return names[0] if len(names) == 1 else None


def _in_plan(settings: Settings, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """A model that the plan lacks gives way to the plan's first that has a price."""
    try:
        included = plan_models(settings)
    except Refused:  # nobody has signed in yet
        from hq_admin.accounts.chatgpt import sign_in

        with database(settings) as (_, db):
            sign_in(db, settings)
        included = plan_models(settings)
    provider, now = find_provider(settings, CHATGPT), datetime.now(UTC)
    priced = [name for name in included if listed_price(provider, name, now)]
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
    label = f"Its price in dollars for a million {tokens} tokens (0 if free)"
    return until_it_works(lambda: parse_usd(click.prompt(label), "A price"))
