"""What a sandbox sees of the host: system folders and toolchains, less the secrets in them."""

import functools
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.settings import load_settings
from workers.sandbox.chromium import VARIABLES, chromium_mounts, find_chromium
from workers.sandbox.secrets import OWN_ETC, cover, may_show, outermost, private_in, secrets_in
from workers.sandbox.toolchains import SYSTEM, Toolchains, is_system

CERTIFICATES = "/etc/ssl/cert.pem"
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

# HQ may be root, for whom all of /etc is readable. So this names what is shown, not what is hidden.
SHOWN_IN_ETC = (
    "os-release", "protocols", "services", "mime.types", "fonts",
    "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust/extracted", "crypto-policies",
    "ca-certificates/extracted", "java", "java-*", "maven/m2.conf", "maven/logging",
)  # fmt: skip
CERTIFICATE_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
SYSTEM_SETTINGS = ("/usr/etc", "/usr/local/etc")


@dataclass(frozen=True)
class Host:
    system: tuple[str, ...]  # arguments for bubblewrap
    for_building: tuple[str, ...]  # more of them
    env: Mapping[str, str]
    toolchains: tuple[Path, ...]
    hq_home: Path
    has_system_git: bool
    chromium: Path | None


@functools.cache
def host() -> Host:
    return inspect_host(os.environ, load_settings().home)


def inspect_host(environment: Mapping[str, str], hq_home: Path) -> Host:
    listed = [*environment.get("PATH", "").split(os.pathsep), *SYSTEM_PATH]
    folders = [Path(os.path.normpath(entry)) for entry in listed if entry.startswith("/")]
    folders = [f for f in dict.fromkeys(folders) if os.access(f, os.R_OK) and may_show(f, hq_home)]
    found = Toolchains(folders, environment)
    paths = {place for p in found.paths if os.access(p, os.R_OK) for place in (p, p.resolve())}
    toolchains = outermost(p for p in paths if not is_system(str(p)) and may_show(p, hq_home))
    settings = [path for pattern in SHOWN_IN_ETC for path in Path("/etc").glob(pattern)]

    arguments: list[str] = []
    for name in ("group", "hosts"):
        arguments += ["--ro-bind", str(OWN_ETC / name), f"/etc/{name}"]
    for path in (*settings, *toolchains):
        arguments += ["--ro-bind-try", str(path), str(path)]
    bundles = (environment.get("SSL_CERT_FILE", ""), *CERTIFICATE_BUNDLES, CERTIFICATES)
    if bundle := next((path for path in map(Path, bundles) if path.is_file()), None):
        arguments += ["--ro-bind", str(bundle.resolve()), CERTIFICATES]
    secrets = [secret for path in toolchains for secret in secrets_in(path, hq_home)]
    secrets += [secret for path in settings for secret in private_in(path)]
    secrets += [p for p in found.covered if any(map(p.is_relative_to, toolchains))]
    arguments += [word for secret in secrets for word in cover(secret)]
    env = {"PATH": os.pathsep.join(map(str, folders)), **found.env}
    has_git = is_system(os.path.realpath(shutil.which("git", path=env["PATH"]) or "/"))
    if chromium := find_chromium(env["PATH"]):
        arguments += chromium_mounts(chromium)
        env |= dict.fromkeys(VARIABLES, str(chromium))
    system = _system(hq_home)
    return Host(system, tuple(arguments), env, tuple(toolchains), hq_home, has_git, chromium)


def _system(hq_home: Path) -> tuple[str, ...]:
    arguments: list[str] = []
    for folder in map(Path, SYSTEM):
        if folder.is_symlink():
            arguments += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.exists():
            arguments += ["--ro-bind", str(folder), str(folder)]
    arguments += ["--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"]
    arguments += ["--ro-bind", str(OWN_ETC / "passwd"), "/etc/passwd"]
    for secret in outermost((*map(Path, SYSTEM_SETTINGS), hq_home)):
        if is_system(str(secret)) and secret.exists():
            arguments += cover(secret)
    return tuple(arguments)


def check_share(folder: Path) -> None:
    if not folder.exists():
        raise Refused(f"The shared folder {folder} is not on this host: make it, or unshare it.")
    if not may_show(folder, host().hq_home):
        raise Refused(f"Sharing {folder} would show secrets to agents: share a narrower folder.")
