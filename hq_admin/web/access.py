"""The dashboard's port and password. `hq up` needs these without loading Flask."""

import os
import secrets
import socket

from hq_admin.servers.locks import make_private_folder
from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings

LOOPBACK = "127.0.0.1"
PASSWORD_FILE = "dashboard-password"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as failure:
        cause = str(failure.strerror).partition(" (")[0]
        raise Unavailable(
            f"The dashboard cannot listen on {host}:{port} ({cause}): "
            "set HQ_DASHBOARD_PORT to a free port."
        ) from None


def password(settings: Settings) -> str:
    if settings.dashboard_password:
        return settings.dashboard_password.get_secret_value()
    make_private_folder(settings.home)
    descriptor = os.open(settings.home / PASSWORD_FILE, os.O_RDWR | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "r+", encoding="utf-8-sig") as file:
        if not (kept := file.read().strip()):
            kept = secrets.token_urlsafe(24)
            os.write(descriptor, f"{kept}\n".encode())
    return kept


def where_password_is(settings: Settings) -> str:
    if settings.dashboard_password:
        return "HQ_DASHBOARD_PASSWORD"
    return str(settings.home / PASSWORD_FILE)
