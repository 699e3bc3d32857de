"""The embedded Valkey. It only delivers jobs, so it saves nothing."""

from urllib.parse import quote

from hq_admin.servers.embedded import EmbeddedServer


class Valkey(EmbeddedServer):
    name = "Valkey"
    socket_name = "valkey.sock"

    @property
    def url(self) -> str:
        return f"unix://{quote(str(self.socket))}"

    def prepare(self) -> list[str]:
        from workers.base.programs import program

        command = [str(program("valkey", "valkey-server")), "--port", "0", "--save", ""]
        command += ["--hz", "2", "--latency-tracking", "no"]  # all that it costs while HQ is idle
        return [*command, "--unixsocket", str(self.socket), "--loglevel", "warning"]
