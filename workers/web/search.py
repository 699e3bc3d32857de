"""Searching the web: with no key, on the owner's SearXNG, or through Brave's API."""

import asyncio
import html
import re
from pathlib import Path
from typing import TypeVar

import httpx
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from hq_core.base import limits
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from workers.network.reach import Reach, Resolver, resolve
from workers.web.errand import run_errand

BRAVE_API = "https://api.search.brave.com/res/v1"
# The engines are named for an owner's proxy, which looks up only named hosts.
ENGINES = Reach(
    public=True, sites=frozenset({"*.duckduckgo.com", "*.startpage.com", "*.yahoo.com"})
)
Answer = TypeVar("Answer", bound=BaseModel)


class Result(BaseModel):
    title: str = ""
    url: str
    text: str | None = Field(None, validation_alias=AliasChoices("text", "content", "description"))


class Results(BaseModel):
    results: list[Result]


class SearxngAnswer(Results):
    unresponsive_engines: list[list[str]] = []


class BraveAnswer(BaseModel):
    query: dict[str, object]  # tells an answer with no results from some other JSON
    web: Results = Results(results=[])


async def search(
    query: str, settings: Settings, scratch: Path, resolver: Resolver = resolve
) -> list[Result]:
    """Empty only if the service itself says that nothing matches."""
    try:
        if settings.search == "searxng":
            found = await _on_searxng(query, settings)
        elif settings.search == "brave":
            found = await _on_brave(query, settings)
        else:
            errand = run_errand({"query": query}, Results, ENGINES, scratch, resolver)
            found = (await errand).results
    except Refused as refusal:
        raise Refused(
            f"The search failed ({str(refusal).rstrip('.')}), which does not mean that nothing "
            "matches. Try once more in other words, or fetch a site that would know, and say in "
            "your summary that the search failed."
        ) from None
    return found[: limits.WEB_RESULTS]


async def _on_searxng(query: str, settings: Settings) -> list[Result]:
    if not settings.search_api:
        raise Refused("HQ_SEARCH_API must hold SearXNG's address")
    url, values = f"{settings.search_api.rstrip('/')}/search", {"q": query, "format": "json"}
    hint = "its settings.yml must list json under search.formats"
    answer = await _get(SearxngAnswer, url, values, {}, hint)
    if not answer.results and answer.unresponsive_engines:
        silent = "; ".join(": ".join(each) for each in answer.unresponsive_engines)
        raise Refused(f"SearXNG's engines failed: {silent[:300]}")
    return answer.results


async def _on_brave(query: str, settings: Settings) -> list[Result]:
    key = settings.search_key.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise Refused("HQ_SEARCH_KEY must hold a key for Brave's API")
    url = f"{(settings.search_api or BRAVE_API).rstrip('/')}/web/search"
    values = {"q": query, "count": str(limits.WEB_RESULTS), "text_decorations": "false"}
    headers = {"X-Subscription-Token": key, "Accept": "application/json"}
    answer = await _get(BraveAnswer, url, values, headers, "the owner should check HQ_SEARCH_KEY")
    return [
        Result(title=html.unescape(each.title), url=each.url, text=html.unescape(each.text or ""))
        for each in answer.web.results
    ]


async def _get(
    answer: type[Answer], url: str, values: dict[str, str], headers: dict[str, str], hint: str
) -> Answer:
    """The owner chose this service, so it may be private. `hint` explains a refusal to serve."""
    seconds, body = limits.WEB_TIME.total_seconds(), bytearray()
    try:
        async with (
            asyncio.timeout(seconds),
            httpx.AsyncClient(timeout=None) as client,
            client.stream("GET", url, params=values, headers=headers) as response,
        ):
            if not response.is_success:
                advice = f": {hint}" if response.status_code in (401, 403, 422) else ""
                raise Refused(f"the service answered {response.status_code}{advice}")
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > limits.WEB_HTML_BYTES:
                    raise Refused("the service's answer is too large")
        return answer.model_validate_json(body)
    except TimeoutError:
        raise Refused(f"the service did not answer in {seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL) as failure:
        raise Refused(f"the service could not be reached: {type(failure).__name__}") from None
    except ValidationError:
        raise Refused("the service's answer is not a list of results") from None
