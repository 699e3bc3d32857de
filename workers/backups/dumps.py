"""The whole database as one file, through Postgres's own programs."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hq_core.base.errors import Refused, Unavailable
from workers.base.programs import program

UNFINISHED = ".unfinished-"
HEAD_BYTES = 4096
# Servers before Postgres 17 refuse this line of pg_restore's preamble.
TOO_NEW = b"SET transaction_timeout = 0;\n"


def dump(url: str, file: Path) -> None:
    """`file` appears whole or not at all, and only its owner can read it."""
    try:
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=file.parent) as folder:
            unfinished = Path(folder, "dump")
            unfinished.touch(0o600)
            command, env = _command_line(url, "pg_dump")
            options = ["--format=custom", "--compress=zstd", f"--file={unfinished}"]
            done = subprocess.run([*command, *options], env=env, capture_output=True)
            if done.returncode:
                raise Unavailable(f"The backup failed ({_cause(done.stderr)}): mend that first.")
            unfinished.replace(file)
    except OSError as failure:
        raise Refused(f"Cannot write {file} ({failure.strerror}): name another place.") from None


def is_replaceable(file: Path) -> bool:
    """Whether the file is empty, or an earlier dump."""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(5) in (b"", b"PGDMP")
    return False


def taken_at(file: Path) -> datetime:
    """When the backup was made. Refuses a file that is not a backup of HQ."""
    command = [_program("pg_restore"), "--list", str(file.absolute())]
    done = subprocess.run(command, env={"TZ": "UTC", "LC_ALL": "C"}, capture_output=True)
    made = re.search(rb"Archive created at (\S+ \S+)", done.stdout)
    tables = set(re.findall(rb" TABLE DATA \S+ (\S+)", done.stdout))
    if not made or not {b"alembic_version", b"tasks", b"goals"} <= tables:
        cause = _cause(done.stderr) if done.returncode else "it lacks HQ's tables"
        raise Refused(f"{file} is not a backup of HQ ({cause}): name one that `hq backup` made.")
    return datetime.fromisoformat(made[1].decode()).replace(tzinfo=UTC)


def load(url: str, file: Path, before: str, after: str) -> None:
    """Runs `before`, the dump and `after` in one transaction.

    A dump makes its triggers after its rows, so loading the ledger adds nothing to the tallies.
    """
    command, env = _command_line(url, "psql")
    command += ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    unpack = [_program("pg_restore"), "--file=-", "--no-owner", "--no-acl", "--no-comments"]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen([*unpack, str(file.absolute())], stdout=pipe, stderr=errors) as script,
    ):
        psql = subprocess.Popen(command, env=env, stdin=pipe, stdout=nowhere, stderr=errors)
        assert psql.stdin and script.stdout
        with suppress(BrokenPipeError), psql.stdin:
            psql.stdin.write(f"BEGIN; SET client_min_messages = error;\n{before};\n".encode())
            _pass_on(script.stdout, psql.stdin)
            # Only a script that came to its end is committed: a cut file would look complete.
            if not script.wait():
                psql.stdin.write(f"RESET search_path;\n{after};\nCOMMIT;\n".encode())
        script.stdout.close()
        if psql.wait() or script.wait():
            errors.seek(0)
            cause = _cause(errors.read())
            raise Refused(f"{file} could not be restored ({cause}). Nothing was changed.")


def _pass_on(script: IO[bytes], psql: IO[bytes]) -> None:
    psql.write(script.read(HEAD_BYTES).replace(TOO_NEW, b"", 1))
    shutil.copyfileobj(script, psql)


def _command_line(url: str, name: str) -> tuple[list[str], dict[str, str]]:
    """The password goes in the environment, as any user can read a command line."""
    parts = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    env = {key: value for key, value in os.environ.items() if key.startswith("PG") or key == "HOME"}
    if password := parts.pop("password", None):
        env["PGPASSWORD"] = password
    return [_program(name), "--no-password", f"--dbname={make_conninfo('', **parts)}"], env


def _program(name: str) -> str:
    return str(program("postgres-18", name))


def _cause(errors: bytes) -> str:
    lines = errors.decode(errors="replace").strip().splitlines() or ["it was stopped"]
    return re.sub(r"^.*?error: +", "", lines[0], flags=re.IGNORECASE)
