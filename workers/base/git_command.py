"""Running git on the host: never with a prompt, and never showing a credential."""

import functools
import os
import re
import signal
import subprocess
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hq_core.base import limits
from hq_core.base.errors import Refused, Unavailable

OLDEST_GIT = (2, 38)  # the first with `merge-tree --write-tree`
ANY_EXIT = range(-255, 256)
DISK_FULL = re.compile("No space left on device|Out of diskspace|Disk quota exceeded")

# HQ's own repositories behave the same whatever the host has configured.
NO_CONFIG = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_DEFAULT_REF_FORMAT": "files",
    "LC_ALL": "C",
}
NO_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}
# Any other `GIT_` variable may describe the repository that HQ happened to be started from.
OWNERS_GIT_VARIABLES = (
    "GIT_SSH",
    "GIT_SSL",
    "GIT_PROXY",
    "GIT_HTTP",
    "GIT_CONFIG_",
    "GIT_ASKPASS",
    "GIT_ALLOW_PROTOCOL",
    "GIT_EXEC_PATH",
)
# These are the hooks that HQ's git commands can set off.
HOOK_EVENTS = (
    "reference-transaction", "post-index-change", "post-checkout", "pre-auto-gc", "pre-push",
    "pre-receive", "update", "proc-receive", "post-receive", "post-update",
)  # fmt: skip
# A hook could run an agent's code on the host, as one that starts the project's tests does.
# Upkeep would outlive the command, and is the owner's business.
QUIET_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    *(f"hook.{event}.enabled=false" for event in HOOK_EVENTS),
    "gc.auto=0",
    "maintenance.auto=false",
    "receive.autoGc=false",
)


def as_options(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def owners_environment() -> dict[str, str]:
    """The owner's credentials and config, without HQ's secrets: their filters run in it."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(OWNERS_GIT_VARIABLES)
        or not name.startswith(("GIT_", "HQ_", "SSH_ASKPASS"))
    } | NO_PROMPT


def redacted(text: str) -> str:
    """Returns `text` without the credentials of any URL in it."""
    text = re.sub(r"(?i)\b((?:http|ftp)s?://)[^\s/]*@", r"\1", text)
    return re.sub(r"(://[^\s/:@]*):[^\s/]*@", r"\1@", text)


def git_error(output: str) -> str:
    """What git complained of, on one line."""
    lines = (
        re.sub(r"^((fatal|error|remote):\s*)+", "", line).strip().rstrip(".")
        for line in redacted(output).splitlines()
        if not line.startswith(("hint:", "Please make sure", "and the repository exists"))
    )
    return "; ".join(filter(None, lines))[:500] or "git gave no reason"


def as_text(raw: bytes) -> str:
    return raw.decode(errors="replace")


@dataclass(frozen=True)
class Reply:
    code: int
    raw: bytes
    errors: str

    @property
    def text(self) -> str:
        return as_text(self.raw).removesuffix("\n")

    @property
    def records(self) -> list[bytes]:
        """The output of a command that was given `-z`."""
        return self.raw.split(b"\0")[:-1]


@dataclass(frozen=True)
class Git:
    """git in one folder. With no `env` it reads no config but the repository's own."""

    folder: Path
    env: Mapping[str, str] | None = None
    launcher: Sequence[str] = ()
    lock: int | None = None  # a locked file, which a command with no input keeps open until it ends

    def __call__(
        self,
        *arguments: str,
        feed: bytes | IO[bytes] = b"",
        into: IO[bytes] | None = None,
        ok: Container[int] = (0,),
        env: Mapping[str, str] | None = None,
    ) -> Reply:
        """What may be too large to hold comes from a file as `feed`, or goes `into` one."""
        stdin = None if feed else self.lock
        if not isinstance(feed, bytes):
            stdin, feed = feed.fileno(), b""
        with self._start(arguments, env or {}, stdin, into) as process:
            try:
                raw, errors = process.communicate(feed, limits.GIT_TIME.total_seconds())
            except subprocess.TimeoutExpired:
                raise Unavailable(
                    f"git {arguments[0]} took over {limits.GIT_TIME}: check the network."
                ) from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
        reply = Reply(process.returncode, raw or b"", as_text(errors))
        # A full disk must not pass for a conflict, a refusal or a bad bundle.
        if reply.code not in ok or (reply.code and DISK_FULL.search(reply.errors)):
            raise Unavailable(
                f"git {arguments[0]} failed ({git_error(reply.errors)}): "
                "correct that and try again."
            )
        return reply

    def first_bytes(self, count: int, *arguments: str) -> bytes:
        """The start of an output that may be too large to hold."""
        with self._start(arguments, {}) as process:
            assert process.stdout
            start: bytes = process.stdout.read(count)
            if len(start) == count:
                process.kill()
            elif process.wait():
                raise Unavailable(f"git {arguments[0]} failed: check the disk and try again.")
        return start

    def _start(
        self,
        arguments: Sequence[str],
        more: Mapping[str, str],
        stdin: int | None = None,
        stdout: IO[bytes] | None = None,
    ) -> subprocess.Popen[bytes]:
        quiet = as_options(*QUIET_SETTINGS) if self.env else []
        env = self.env or {"PATH": os.environ.get("PATH", os.defpath), **NO_CONFIG}
        try:
            return subprocess.Popen(
                [*self.launcher, "git", "-C", str(self.folder), *quiet, *arguments],
                stdin=subprocess.PIPE if stdin is None else stdin,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**env, **more},
                start_new_session=True,  # with no terminal, ssh cannot ask for a password
            )
        except FileNotFoundError as missing:
            raise Refused(f"HQ needs {missing.filename}: install it and try again.") from None


@functools.cache
def require_git() -> str:
    """git's version, if it is new enough."""
    version = Git(Path("/"))("version").text.removeprefix("git version ")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        oldest = ".".join(map(str, OLDEST_GIT))
        raise Refused(f"HQ needs git {oldest} or later and found {version}: upgrade git.")
    return version
