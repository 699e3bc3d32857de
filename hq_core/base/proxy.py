"""The owner's proxy. Most libraries and programs find it in the environment by themselves."""

import os
from collections.abc import Mapping
from urllib.parse import SplitResult, urlsplit

from hq_core.base.errors import Refused

NAMES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def proxy_settings(*sources: Mapping[str, str | None]) -> dict[str, str]:
    """Each setting comes from the first source that has it. As in curl, lower case wins."""
    found: dict[str, str] = {}
    for source in sources:
        for name in NAMES:
            for spelling in (name.lower(), name):
                if value := source.get(spelling):
                    found.setdefault(name, value)
    return found


def proxy_variables(*sources: Mapping[str, str | None]) -> dict[str, str]:
    """Returns each variable in both cases.

    git reads only `http_proxy`, and some programs only `HTTP_PROXY`.
    """
    found = proxy_settings(*sources)
    return found | {name.lower(): value for name, value in found.items()}


def proxy_for(scheme: str, host: str, port: int | None) -> SplitResult | None:
    """The proxy for a client that ignores the environment. None means a direct connection."""
    name, found = f"{scheme.upper()}_PROXY", proxy_settings(os.environ)
    if name not in found:
        return None
    from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

    if proxy_bypass_environment(f"{host}:{port or ''}", {"no": found.get("NO_PROXY", "")}):
        return None
    try:
        proxy = urlsplit(found[name] if "://" in found[name] else f"http://{found[name]}")
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:
        pass
    raise Refused(f"{name} names no HTTP proxy: write it as http://[USER:PASSWORD@]HOST:PORT.")
