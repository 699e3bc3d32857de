"""A TCP port on loopback in front of a unix socket: a network that can be cut."""

import socket
import socketserver
import threading
from contextlib import suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.address = "{}:{}".format(*self.server_address)
        self._target, self._is_cut, self.callers = str(target), False, set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def cut(self):
        self._is_cut = True
        for caller in list(self.callers):
            _hang_up(caller)

    def mend(self):
        self._is_cut = False

    def close(self):
        self.cut()
        self.shutdown()
        self.server_close()

    def finish_request(self, caller, _):
        self.callers.add(caller)
        with suppress(OSError), socket.socket(socket.AF_UNIX) as server:
            if not self._is_cut:
                caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                server.connect(self._target)
                back = threading.Thread(target=_carry, args=(server, caller), daemon=True)
                back.start()
                _carry(caller, server)
                back.join()
        self.callers.discard(caller)


def _carry(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
