"""A search with no key: ddgs reads the pages of several public engines."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ddgs import DDGS
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException

from hq_core.base.errors import Refused
from hq_core.base.limits import WEB_RESULTS

# These match titles only, and an article of theirs would hide that every real engine failed.
ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
NAMES = [name for name in ENGINES["text"] if name not in ENCYCLOPEDIAS]
SECONDS = 10
SURE_QUERY = "weather"


def search(query: str) -> list[dict[str, str]]:
    """The library has one error for no results and for a refusal, so each engine is then asked."""
    proxy, trusted = os.environ["HTTPS_PROXY"], os.environ["SSL_CERT_FILE"]

    def finds_nothing(name: str) -> bool:
        """A page that asks for a captcha is empty too, but it is so for any query."""
        engine = ENGINES["text"][name](proxy, SECONDS // 2, verify=trusted)
        with suppress(Exception):  # It reads whatever page the engine sent.
            if (page := engine.search(query)) is not None and not any(each.href for each in page):
                return any(each.href for each in engine.search(SURE_QUERY) or ())
        return False

    found, cause = [], "they may be turning HQ away"
    try:
        searcher = DDGS(proxy, SECONDS, verify=trusted)
        found = searcher.text(query, max_results=WEB_RESULTS, backend=",".join(NAMES))
    except DDGSException as failure:
        cause = cause if "No results" in str(failure) else str(failure)
    if not (found := [each for each in found if each["href"]]):
        with ThreadPoolExecutor() as threads:
            if not any(threads.map(finds_nothing, NAMES)):
                raise Refused(f"no engine gave a result: {cause}")
    return [{"title": each["title"], "url": each["href"], "text": each["body"]} for each in found]
