"""What tokens cost: the owner's own price for a model, or else the one in genai-prices."""

from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_UP, Decimal
from typing import TYPE_CHECKING, Any

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import OwnPrice
from hq_core.records.budgets.money import ZERO
from hq_core.records.budgets.providers import CHATGPT, MAIN, Provider, provider_name, wire_name

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot

MILLION = 1_000_000
SMALLEST = Decimal("1e-9")
WIDEST_CONTEXT = 2 * MILLION
# Providers that the price list knows by another name.
LISTED_AS = {CHATGPT: "openai", "gemini": "google", "moonshot": "moonshotai", "xai": "x-ai"}


@dataclass(frozen=True)
class Usage:
    input: int = 0  # neither read from the cache nor written to it
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    hour_cache_write: int = 0

    @property
    def context(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.hour_cache_write


@dataclass(frozen=True)
class Rates:
    """Dollars for a million tokens, once a request's context is larger than `above`."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    cache_write: Decimal
    hour_cache_write: Decimal
    above: int = -1


@dataclass(frozen=True)
class Price:
    tiers: tuple[Rates, ...]
    context_window: int = WIDEST_CONTEXT
    each_request: Decimal = ZERO

    def cost(self, usage: Usage) -> Decimal:
        rates = self._reached(usage.context)[-1]
        return self._usd(
            usage.input * rates.input
            + usage.output * rates.output
            + usage.cache_read * rates.cache_read
            + usage.cache_write * rates.cache_write
            + usage.hour_cache_write * rates.hour_cache_write
        )

    def worst(self, context: int, output: int) -> Decimal:
        """The highest possible cost. It assumes no cache hit, as no provider promises one."""
        reached = self._reached(context)
        dearest = max(max(r.input, r.cache_read, r.cache_write) for r in reached)
        return self._usd(context * dearest + output * max(r.output for r in reached))

    def longest_reply(self, usd: Decimal, context: int, most: int) -> int:
        """How many output tokens `usd` is sure to pay for, up to `most`."""
        if usd >= self.worst(context, most):
            return most
        spare = usd - self.worst(context, 0) - SMALLEST
        rate = max(rates.output for rates in self._reached(context))
        return int(spare * MILLION / rate) if spare > 0 else 0

    def _reached(self, context: int) -> list[Rates]:
        return [rates for rates in self.tiers if context > rates.above]

    def _usd(self, millionths: Decimal) -> Decimal:
        return (millionths / MILLION + self.each_request).quantize(SMALLEST, ROUND_UP)


def price_of(tx: Tx, provider: Provider, model: str) -> Price | None:
    return own_price(tx, model) or listed_price(provider, wire_name(model), tx.now)


def own_price(tx: Tx, model: str) -> Price | None:
    if (own := tx.get(OwnPrice, _full_name(model))) is None:
        return None
    hour = max(own.cache_write, 2 * own.input)
    return Price((Rates(own.input, own.output, own.cache_read, own.cache_write, hour),))


def set_price(
    tx: Tx,
    model: str,
    input_usd: Decimal,
    output_usd: Decimal,
    cache_read: Decimal | None = None,
    cache_write: Decimal | None = None,
) -> OwnPrice:
    """Sets the owner's price for a model. A cache price that is left out is estimated high."""
    if not model or len(model) > 200 or not model.isprintable() or " " in model:
        raise Refused("That is no model's name: write it as the role does, such as qwen3@ollama.")
    price = OwnPrice(
        model=_full_name(model),
        input=input_usd,
        output=output_usd,
        cache_read=input_usd if cache_read is None else cache_read,
        cache_write=input_usd * Decimal("1.25") if cache_write is None else cache_write,
    )
    return tx.merge(price)


def forget_price(tx: Tx, model: str) -> None:
    if (own := tx.get(OwnPrice, _full_name(model))) is None:
        raise Refused(f"You have set no price for {model}: see `hq price list`.")
    tx.delete(own)


def price_list() -> "DataSnapshot":
    """The first call takes a quarter of a second, so a part that hires makes it as it starts."""
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot()


def listed_price(provider: Provider, name: str, now: datetime) -> Price | None:
    """At an address that the list does not know, the provider's name decides, else Anthropic."""
    listing = price_list()
    try:
        seller = listing.find_provider(None, None, provider.api)
    except LookupError:
        sellers = {each.id: each for each in listing.providers}
        seller = sellers.get(LISTED_AS.get(provider.name, provider.name), sellers["anthropic"])
    if (model := seller.find_model(name.lower(), all_providers=listing.providers)) is None:
        return None
    listed = {key: rate for key, rate in vars(model.get_prices(now)).items() if rate is not None}
    # The list also leaves a price out where it varies, as a router's does.
    if not {"input_mtok", "output_mtok"} <= listed.keys() and not name.endswith(":free"):
        return None
    steps = {tier.start for rate in listed.values() for tier in getattr(rate, "tiers", ())}
    return Price(
        tuple(_rates(listed, above) for above in sorted({-1, *steps})),
        model.context_window or WIDEST_CONTEXT,
        listed.get("requests_kcount", ZERO) / 1000,
    )


def _rates(listed: dict[str, Any], above: int) -> Rates:
    def rate(key: str, otherwise: Decimal = ZERO) -> Decimal:
        found = listed.get(key, otherwise)
        if isinstance(found, Decimal):
            return found
        steps = [found.base, *(tier.price for tier in found.tiers if tier.start <= above)]
        return Decimal(steps[-1])

    plain = rate("input_mtok")
    written = rate("cache_write_mtok", plain)
    output = max(rate("output_mtok"), rate("output_reasoning_mtok"))
    hour = rate("cache_write_1h_mtok", max(written, 2 * plain))
    return Rates(plain, output, rate("cache_read_mtok", plain), written, hour, above)


def _full_name(model: str) -> str:
    provider = provider_name(model)
    return wire_name(model) if provider == MAIN else f"{wire_name(model)}@{provider}"
