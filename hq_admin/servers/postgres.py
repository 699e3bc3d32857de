"""The embedded Postgres. It listens on a private unix socket and on no port."""

from pathlib import Path
from urllib.parse import quote

from hq_admin.servers.embedded import EmbeddedServer

# The cluster is made aside and then renamed, so an interrupted first start leaves no half of one.
# Under the locale `C`, case folding and pg_trgm silently fail on Cyrillic.
START = """
set -e
bin=$1; shift
if [ ! -d data ]; then
    rm -rf data.new
    "$bin/initdb" -D data.new -U hq -A trust -E UTF8 --locale=C.UTF-8 --no-instructions
    mv data.new data
fi
exec "$bin/postgres" -D data "$@"
"""
OPTIONS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "300",
    "shared_buffers": "64MB",
    "io_method": "sync",  # three idle processes fewer
    "max_logical_replication_workers": "0",  # and one more
    "jit": "off",  # compiling costs more than any of HQ's queries
    # Postgres' own restart hangs when recovery meets a full disk, so `hq up` restarts it instead.
    "restart_after_crash": "off",
    "recovery_init_sync_method": "syncfs",  # after a crash, one call in place of one for each file
    "timezone": "UTC",
    "log_checkpoints": "off",
    "log_min_error_statement": "panic",  # statements hold the owner's words
}


class Postgres(EmbeddedServer):
    name = "Postgres"
    socket_name = ".s.PGSQL.5432"

    @property
    def url(self) -> str:
        return f"postgresql://hq@/postgres?host={quote(bytes(self.sockets))}&port=5432"

    @property
    def pid_file(self) -> Path:
        return self.folder / "data" / "postmaster.pid"

    def prepare(self) -> list[str]:
        from workers.base.programs import program

        # After a crash, these files name a process id that may by now be somebody else's.
        self.pid_file.unlink(missing_ok=True)
        (self.sockets / f"{self.socket_name}.lock").unlink(missing_ok=True)
        options = OPTIONS | {"unix_socket_directories": f'"{self.sockets}"'}
        programs = program("postgres-18", "postgres").parent
        flags = [f"--{name}={value}" for name, value in options.items()]
        return ["/bin/sh", "-c", START, "postgres", str(programs), *flags]

    def serves(self) -> bool:
        # The socket opens before recovery ends. The last line of this file says when it has.
        try:
            return self.pid_file.read_bytes().split()[-1:] == [b"ready"] and super().serves()
        except FileNotFoundError:
            return False
