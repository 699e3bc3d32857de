"""Connecting to a host through the owner's proxy.

It is always a tunnel, also for plain HTTP. So that proxy never reads what a sandbox sends, which
could otherwise ask it for another host, or have an error page quote its password.
"""

import base64
import re
import socket
from urllib.parse import SplitResult, unquote

LONGEST_ANSWER = 16 * 1024


def tunnel(proxy: SplitResult, host: str, port: int, seconds: float) -> socket.socket:
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.username:
        login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
        lines.append(f"Proxy-Authorization: Basic {base64.b64encode(login).decode()}")
    connection = socket.create_connection((proxy.hostname, proxy.port or 80), seconds)
    try:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        status = re.match(rb"HTTP/\S+ (\d{3})", _answer(connection))
        if not status or not status[1].startswith(b"2"):
            said = f"HTTP {status[1].decode()}" if status else "no HTTP"
            raise ConnectionError(f"the owner's proxy answered {said} for {target}")
    except BaseException:
        connection.close()
        raise
    return connection


def _answer(connection: socket.socket) -> bytes:
    """Reads the proxy's answer byte by byte, as what follows it already comes from the host."""
    answer = b""
    while not answer.endswith(b"\r\n\r\n"):
        if len(answer) > LONGEST_ANSWER or not (byte := connection.recv(1)):
            return b""
        answer += byte
    return answer
