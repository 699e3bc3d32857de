"""What a recipe and a way out add to a bare sandbox."""

from dataclasses import replace
from pathlib import Path

from hq_core.base.errors import Refused, Unavailable
from hq_core.records.delivery.recipe import Recipe
from workers.sandbox.box import HOME, Box, Mount
from workers.sandbox.host import CERTIFICATES, check_share, host
from workers.sandbox.secrets import secrets_in
from workers.sandbox.services import SERVICES
from workers.sandbox.toolchain_supply import Supply

PROXY_PORT = 7800
PROXY_NAMES = (
    "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY",
    "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
)  # fmt: skip
# Each of these tools otherwise trusts only a list of its own, which lacks a private mirror's CA.
CERTIFICATE_NAMES = (
    "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO",
)  # fmt: skip
# Java reads none of the proxy variables, and Maven reads Java's settings only when told to.
JAVA_PROXY = " ".join(
    [f"-D{s}.proxyHost=127.0.0.1 -D{s}.proxyPort={PROXY_PORT}" for s in ("http", "https")]
)
MAVEN_PROXY = (
    f"{JAVA_PROXY} -Daether.connector.http.useSystemProperties=true "
    "-Daether.transport.apache.useSystemProperties=true"
)


def with_recipe(box: Box, recipe: Recipe, toolchains: Supply) -> Box:
    """Adds the recipe's shares, services, toolchains and variables to a box."""
    shares = [Path(share) for share in recipe.shares]
    try:
        for share in shares:
            check_share(share)
    except Refused as refusal:
        raise Unavailable(str(refusal)) from None
    services = [SERVICES[name]() for name in recipe.services]
    first = [f"{HOME}/.local/bin", *(str(folder / "bin") for folder in toolchains.folders)]
    path = ":".join([*first, host().env["PATH"], *(str(s.programs) for s in services)])
    env = {name: value for service in services for name, value in service.env.items()}
    env |= toolchains.env
    env |= {"NPM_CONFIG_PREFIX": f"{HOME}/.local", **recipe.env}  # npm's own is read-only
    env["PATH"] = recipe.env.get("PATH", "$PATH").replace("$PATH", path)
    mounts = [Mount(folder, str(folder)) for folder in (*shares, *toolchains.folders)]
    mounts += [mount for service in services for mount in service.mounts]
    return replace(
        box,
        mounts=(*mounts, *box.mounts),
        env=env,
        daemons=tuple(service.daemon for service in services),
        covered=tuple(secret for share in shares for secret in secrets_in(share, host().hq_home)),
    )


def offline(box: Box) -> Box:
    # `uv run` rebuilds the project in each new clone, and would ask the index for cached tools.
    return replace(box, env={"UV_OFFLINE": "1", **box.env})


def with_proxy(box: Box, socket: Path) -> Box:
    env = dict.fromkeys(PROXY_NAMES, f"http://127.0.0.1:{PROXY_PORT}")
    env |= dict.fromkeys(("no_proxy", "NO_PROXY"), "localhost,127.0.0.1,::1")
    env |= dict.fromkeys(CERTIFICATE_NAMES, CERTIFICATES)
    env |= box.env
    for name, options in (("MAVEN_OPTS", MAVEN_PROXY), ("GRADLE_OPTS", JAVA_PROXY)):
        env[name] = f"{options} {env.get(name, '')}".strip()
    return replace(box, env=env, bridges={**box.bridges, PROXY_PORT: socket})
