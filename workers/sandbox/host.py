"""What a sandbox sees of the host: system folders and toolchains, less the secrets in them."""

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hq_core.errors import Refused
from hq_core.settings import load_settings
from workers.sandbox.toolchains import SYSTEM, Toolchains, is_system

OWN_ETC = Path(__file__).with_name("etc")
CERTIFICATES = "/etc/ssl/cert.pem"
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

# HQ may be root, for whom all of /etc is readable. So this names what is shown, not what is hidden.
SHOWN_IN_ETC = (
    *("ld.so.cache", "os-release", "protocols", "services", "mime.types", "fonts"),
    *("ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust/extracted", "crypto-policies"),
    *("ca-certificates/extracted", "java", "java-*", "maven/m2.conf", "maven/logging"),
)
CERTIFICATE_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
SYSTEM_SETTINGS = ("/usr/etc", "/usr/local/etc")
CREDENTIALS = frozenset(
    (
        *(".env", ".netrc", ".git-credentials", ".pgpass", ".ssh", ".aws", ".gnupg", ".docker"),
        *(".npmrc", "npmrc", ".yarnrc", ".yarnrc.yml", "pip.conf", ".pypirc", "uv.toml"),
        *("credentials", "credentials.toml", "auth.json", "auth.toml", ".condarc", "hq.env"),
        *("settings.xml", "settings-security.xml", "gradle.properties"),
    )
)
NEVER_WHOLE = ("/etc", "/home", "/root", "/tmp", "/var/lib", "/var/tmp")
NEVER_IN_PART = ("/proc", "/sys", "/dev", "/run", "/workspace")


@dataclass(frozen=True)
class Host:
    arguments: tuple[str, ...]  # for bubblewrap
    env: Mapping[str, str]
    toolchains: tuple[Path, ...]
    hq_home: Path


@functools.cache
def host() -> Host:
    return survey(os.environ, load_settings().home)


def survey(environment: Mapping[str, str], hq_home: Path) -> Host:
    listed = [*environment.get("PATH", "").split(os.pathsep), *SYSTEM_PATH]
    folders = [Path(os.path.normpath(entry)) for entry in listed if entry.startswith("/")]
    folders = [f for f in dict.fromkeys(folders) if os.path.isdir(f) and _may_show(f, hq_home)]  # noqa: PTH112
    found = Toolchains(folders, environment)
    paths = {place for path in found.paths if path.exists() for place in (path, path.resolve())}
    shown = _outermost(p for p in paths if not is_system(str(p)) and _may_show(p, hq_home))

    arguments: list[str] = []
    for folder in map(Path, SYSTEM):
        if folder.is_symlink():
            arguments += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.exists():
            arguments += ["--ro-bind", str(folder), str(folder)]
    for name in ("passwd", "group", "hosts"):
        arguments += ["--ro-bind", str(OWN_ETC / name), f"/etc/{name}"]
    for path in (*(p for pattern in SHOWN_IN_ETC for p in Path("/etc").glob(pattern)), *shown):
        arguments += ["--ro-bind-try", str(path), str(path)]
    bundles = (environment.get("SSL_CERT_FILE", ""), *CERTIFICATE_BUNDLES, CERTIFICATES)
    if bundle := next((path for path in map(Path, bundles) if path.is_file()), None):
        arguments += ["--ro-bind", str(bundle.resolve()), CERTIFICATES]
    secrets = [path for path in map(Path, SYSTEM_SETTINGS) if path.exists()]
    if is_system(str(hq_home)) and hq_home.exists():
        secrets.append(hq_home)
    for secret in (*secrets, *(secret for path in shown for secret in secrets_in(path, hq_home))):
        arguments += cover(secret)
    env = {"PATH": os.pathsep.join(map(str, folders)), **found.env}
    return Host(tuple(arguments), env, tuple(shown), hq_home)


def check_share(folder: Path) -> None:
    if not folder.exists():
        raise Refused(f"The shared folder {folder} is not on this host: make it, or unshare it.")
    if not _may_show(folder, host().hq_home):
        raise Refused(f"Sharing {folder} would show secrets to agents: share a narrower folder.")


def secrets_in(folder: Path, hq_home: Path) -> list[Path]:
    """HQ's home, and the credentials files in the folder's top two levels."""
    real, found = folder.resolve(), []
    if hq_home.is_relative_to(real) and hq_home.exists():
        found.append(folder / hq_home.relative_to(real))
    for parent, folders, files in os.walk(folder):
        names = CREDENTIALS.intersection((*folders, *files))
        # A link's target is either out of sight or covered in its own place.
        found += [path for name in names if not (path := Path(parent, name)).is_symlink()]
        if parent != str(folder) or folder.name in ("lib", "include", "share", "src"):
            folders.clear()
    return _outermost(found)


def cover(secret: Path) -> list[str]:
    """The arguments that put something empty in a path's place."""
    if secret.is_dir():
        return ["--tmpfs", str(secret), "--remount-ro", str(secret)]
    return ["--ro-bind", str(OWN_ETC / "empty"), str(secret)]


def _may_show(path: Path, hq_home: Path) -> bool:
    real, home = path.resolve(), Path.home().resolve()
    private = (home / ".config", home / ".local/share", home / ".cache", *map(Path, NEVER_WHOLE))
    return not (
        any(folder.is_relative_to(real) for folder in private)
        or any(real.is_relative_to(folder) for folder in (hq_home, *NEVER_IN_PART))
        or real.name in CREDENTIALS
    )


def _outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not kept or not path.is_relative_to(kept[-1]):
            kept.append(path)
    return kept
