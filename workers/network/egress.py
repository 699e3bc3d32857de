"""A sandbox's way out: an HTTP proxy on a unix socket, which holds a `Reach`."""

import contextlib
import os
import re
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Self
from urllib.parse import SplitResult, urlsplit

from hq_core.base.errors import Refused
from hq_core.base.host_names import label
from hq_core.base.limits import KIB, SANDBOX_CONNECTIONS
from hq_core.base.proxy import proxy_for
from workers.network.reach import Reach, Resolver, is_loopback, resolve
from workers.network.tunnel import tunnel

CHUNK_BYTES = 64 * KIB
CONNECT_SECONDS = 15
HOST = re.compile(r"[a-z0-9_.:-]{1,253}")
FOR_THE_PROXY = (b"proxy-", b"connection:", b"keep-alive:", b"host:")


def listening(path: Path) -> socket.socket:
    """A unix socket at a path of any length: an address itself ends at 107 bytes."""
    listener = socket.socket(socket.AF_UNIX)
    folder = os.open(path.parent, os.O_PATH)
    try:
        listener.bind(f"/proc/self/fd/{folder}/{path.name}")
    finally:
        os.close(folder)
    listener.listen(SANDBOX_CONNECTIONS)
    return listener


class Egress:
    """The proxy, as a context manager. Leaving it cuts every connection."""

    def __init__(self, path: Path, reach: Reach, resolver: Resolver = resolve) -> None:
        self.reached: set[str] = set()
        self._path, self._reach, self._resolver = path, reach, resolver
        self._room = threading.Semaphore(SANDBOX_CONNECTIONS)
        self._open: set[socket.socket] = set()
        self._closed = False

    def __enter__(self) -> Self:
        self._listener = listening(self._path)
        self._acceptor = threading.Thread(target=self._accept, name="egress", daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for connection in (self._listener, *self._open.copy()):
            _shut(connection, socket.SHUT_RDWR)
        self._room.release()
        self._acceptor.join()
        self._listener.close()
        self._path.unlink(missing_ok=True)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while self._room.acquire() and not self._closed:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            stack.callback(self._room.release)
            stack.enter_context(self._held(client))
            try:
                request = _read_request(client)
                upstream = self._connect(request)
            except Refused as refusal:
                _refuse(client, HTTPStatus.FORBIDDEN, str(refusal))
            except ValueError:
                _refuse(client, HTTPStatus.BAD_REQUEST, "Send CONNECT or a whole http:// address.")
            except OSError as failure:
                _refuse(client, HTTPStatus.BAD_GATEWAY, f"The host did not answer ({failure}).")
            else:
                with self._held(upstream):
                    self.reached.add(label(request.host, request.port))
                    client.sendall(request.reply)
                    upstream.sendall(request.onward)
                    sender = threading.Thread(target=_relay, args=(client, upstream), daemon=True)
                    sender.start()
                    _relay(upstream, client)
                    sender.join()

    def _connect(self, request: "Request") -> socket.socket:
        failure = OSError()
        for proxy, address in self._routes(request):
            try:
                if proxy:
                    upstream = tunnel(proxy, address, request.port, CONNECT_SECONDS)
                else:
                    upstream = socket.create_connection((address, request.port), CONNECT_SECONDS)
            except OSError as error:
                failure = error
            else:
                upstream.settimeout(None)
                upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return upstream
        raise failure

    def _routes(self, request: "Request") -> list[tuple[SplitResult | None, str]]:
        """The owner's proxy, if one is on the way, and what to connect to.

        That proxy could resolve a name to an address that the rules forbid. So it is given the
        addresses that were checked here, unless the owner has named the host.
        """
        host, port = request.host, request.port
        proxy = proxy_for(request.scheme, host, port)
        by_name = proxy is not None and self._reach.names(host, port)
        try:
            addresses = self._reach.addresses(host, port, self._resolver)
        except socket.gaierror:
            if by_name:  # Behind a proxy, a host often resolves no outside name.
                return [(proxy, host)]
            if proxy:
                raise OSError(
                    f"{host} has no address here, and the owner's proxy looks up only the hosts "
                    "that the owner has named"
                ) from None
            raise
        if all(map(is_loopback, addresses)):  # The proxy's loopback is another machine's.
            proxy = None
        return [(proxy, host)] if proxy and by_name else [(proxy, each) for each in addresses]

    @contextlib.contextmanager
    def _held(self, connection: socket.socket) -> Iterator[None]:
        with connection:
            self._open.add(connection)
            try:
                if self._closed:
                    raise ConnectionAbortedError
                yield
            finally:
                self._open.discard(connection)


@dataclass(frozen=True)
class Request:
    scheme: str
    host: str
    port: int
    reply: bytes  # for the client, once connected
    onward: bytes  # for the host


def _read_request(client: socket.socket) -> Request:
    received = b""
    while b"\r\n\r\n" not in received:
        if len(received) > CHUNK_BYTES or not (chunk := client.recv(CHUNK_BYTES)):
            raise ValueError
        received += chunk
    head, _, rest = received.partition(b"\r\n\r\n")
    first, *headers = head.split(b"\r\n")
    method, target, version = first.decode("ascii").split(" ")
    address = urlsplit(f"//{target}" if method == "CONNECT" else target)
    host = (address.hostname or "").removesuffix(".")
    if not HOST.fullmatch(host) or address.scheme != ("" if method == "CONNECT" else "http"):
        raise ValueError
    if method == "CONNECT":
        return Request("https", host, address.port or 443, b"HTTP/1.1 200 Connected\r\n\r\n", rest)
    path = (address.path or "/") + (f"?{address.query}" if address.query else "")
    # One request a connection, since a client would send its next one here whatever its host.
    start = f"{method} {path} {version}\r\nHost: {address.netloc.rpartition('@')[2]}"
    kept = [header for header in headers if not header.lower().startswith(FOR_THE_PROXY)]
    onward = b"\r\n".join([start.encode(), *kept, b"Connection: close", b"", rest])
    return Request("http", host, address.port or 80, b"", onward)


def _refuse(client: socket.socket, status: HTTPStatus, reason: str) -> None:
    # When a CONNECT fails, clients show only the status line.
    head = f"HTTP/1.1 {status.value} {reason}\r\nConnection: close\r\n"
    client.sendall(f"{head}Content-Length: {len(reason.encode()) + 1}\r\n\r\n{reason}\n".encode())


def _relay(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(CHUNK_BYTES):
            sink.sendall(chunk)
    _shut(sink, socket.SHUT_WR)


def _shut(connection: socket.socket, how: int) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(how)
