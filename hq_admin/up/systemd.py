"""A systemd unit: the system's for root, and the user's own for anyone else."""

import os
import sys
from pathlib import Path

import platformdirs

from hq_core.base.errors import Refused
from hq_core.base.proxy import proxy_settings
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.base.settings_file import store_setting

SYSTEM_UNITS = Path("/etc/systemd/system")
# PATH decides which toolchains the sandbox sees. No secret belongs here: others can read a unit.
CARRIED = ("HOME", "PATH", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR")
UNIT = """\
[Unit]
Description=HQ
Wants=network-online.target
After=network-online.target

[Service]
ExecStart={python} -P -m hq_admin up
Environment={environment}
Restart=on-failure
RestartSec=10
# Only `hq up` gets the signal, so that agents store their work before the servers stop.
KillMode=mixed
# A sandbox that runs out of memory must not take HQ with it.
OOMPolicy=continue
# HQ gives each sandbox a cgroup, so that the kernel caps it.
Delegate=cpu memory pids

[Install]
WantedBy={target}
"""


def install_unit(settings: Settings) -> str:
    """Returns what the owner does next."""
    is_root = os.geteuid() == 0
    folder = SYSTEM_UNITS if is_root else platformdirs.user_config_path() / "systemd/user"
    values = {name: os.environ[name] for name in CARRIED if name in os.environ}
    unit = UNIT.format(
        python=_quoted(sys.executable).replace("$", "$$"),
        environment=" ".join(
            _quoted(f"{name}={value}")
            for name, value in (values | {"HQ_HOME": str(settings.home)}).items()
        ),
        target="multi-user.target" if is_root else "default.target",
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "hq.service").write_text(unit)
    except OSError as failure:
        raise Refused(f"Cannot write in {folder} ({failure.strerror}): check its mode.") from None
    # A proxy's address may hold a password.
    proxy = proxy_settings(os.environ)
    for name, value in proxy.items():
        store_setting(settings, name, value)
    saved = f", which now has {', '.join(proxy)}" if proxy else ""
    control = "systemctl" if is_root else "systemctl --user"
    steps = [f"{control} daemon-reload", f"{control} enable --now hq"]
    return "\n  ".join(
        [
            f"Wrote {folder / 'hq.service'}. It reads {settings.home / SETTINGS_FILE}{saved}. "
            "Start it:",
            *(steps if is_root else ["loginctl enable-linger", *steps]),
        ]
    )


def _quoted(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
        text = text.replace(plain, escaped)
    return f'"{text}"'
