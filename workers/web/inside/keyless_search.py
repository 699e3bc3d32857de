"""A search with no key: ddgs reads the pages of several public engines."""

import os

from ddgs import DDGS
from ddgs.exceptions import DDGSException

from hq_core.base.errors import Refused
from hq_core.base.limits import WEB_RESULTS

# These match titles only, and an article of theirs would hide that every real engine failed.
ENCYCLOPEDIAS = ("wikipedia", "grokipedia")


def search(query: str) -> list[dict[str, str]]:
    from ddgs.engines import ENGINES

    engines = ",".join(name for name in ENGINES["text"] if name not in ENCYCLOPEDIAS)
    searcher = DDGS(os.environ["HTTPS_PROXY"], timeout=10, verify=os.environ["SSL_CERT_FILE"])
    try:
        found = searcher.text(query, max_results=WEB_RESULTS, backend=engines)
    except DDGSException as failure:
        # The library says "no results" also when an engine turns it away.
        cause = "they may be turning HQ away" if "No results" in str(failure) else failure
        raise Refused(f"no engine gave a result: {cause}") from None
    return [{"title": each["title"], "url": each["href"], "text": each["body"]} for each in found]
