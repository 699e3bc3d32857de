"""Runs one Bash command, in a process that adopts whatever the command leaves behind."""

import os
import select
import signal
import time
from contextlib import suppress

from hq_core.base.limits import BASH_FLOOD_BYTES, GIB, MIB
from workers.base.system_calls import adopt_orphans, memory_file
from workers.sandbox_tools.inside.call import Answer, Call
from workers.sandbox_tools.inside.output import Output
from workers.sandbox_tools.inside.processes import children_by_parent, with_descendants

TIDY_UP_SECONDS = 0.5
STRAGGLER_SECONDS = 0.05

# The command comes in a file: an argument is bounded, and `pkill -f` would find it there. The
# folder is noted twice, as the command may exit early or set a trap of its own. It is all one
# line, so that errors name the command's own line numbers.
SCRIPT = (
    "IFS= read -rd '' _hq_command <{command}; "
    "_hq_leave() {{ local code=$?; set +exv; builtin pwd >|{folder}; return $code; }}; "
    "trap '{{ _hq_leave; }} 2>/dev/null' EXIT; "
    'eval "$_hq_command"; {{ _hq_leave; }} 2>/dev/null'
)


def run(call: Call, command: str, seconds: float, log: str, home: str) -> None:
    output = Output(log)
    running = Command(command, output)
    stopped_because = running.wait(call, seconds)
    if stopped_because:
        running.end()
    running.read_rest()
    notes = []
    if stopped_because:
        notes += [f"HQ ended the command: {stopped_because}."]
    elif running.exit_code:
        notes += [f"Exit code {running.exit_code}"]
    failed, text = bool(notes), output.shown()
    if running.has_writers and output.keep():
        notes += [f"[Still running in the background. Further output goes to {log}]"]
    folder = running.last_folder() or os.environ["PWD"]
    folder = folder if os.path.isdir(folder) else home
    if folder != os.environ["PWD"]:
        notes += [f"[The folder is now {folder}]"]
    text = "\n".join(filter(None, [text, *notes])) or "(no output)"
    if not call.answer(Answer(text, failed, folder=folder)):
        running.end()
    call.line.close()
    running.follow()


class Command:
    def __init__(self, command: str, output: Output) -> None:
        self.output = output
        self.exit_code: int | None = None
        self.has_writers = True
        # Orphans now come here, so neither `setsid` nor a double fork hides a descendant.
        adopt_orphans()
        self._deaths, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        text, self._folder = memory_file(), memory_file()
        os.write(text, command.encode(errors="replace"))
        own = f"/proc/{os.getpid()}/fd"
        script = SCRIPT.format(command=f"{own}/{text}", folder=f"{own}/{self._folder}")
        self._pipe, sink = os.pipe()
        self._bash = os.posix_spawn(
            "/bin/bash",
            ["bash", "--norc", "-c", script],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, sink, 1), (os.POSIX_SPAWN_DUP2, sink, 2)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT),
        )
        os.close(sink)

    def wait(self, call: Call, seconds: float) -> str | None:
        """Returns why the command must be ended, if it did not end by itself."""
        deadline = time.monotonic() + seconds
        while self.exit_code is None:
            if (left := deadline - time.monotonic()) <= 0:
                return f"it timed out after {seconds:g} s"
            if self.output.size > BASH_FLOOD_BYTES:
                return f"it printed more than {BASH_FLOOD_BYTES // GIB} GiB"
            if call.line.fileno() in self._poll(left, call.line.fileno()):
                return "it was cancelled"
        return None

    def read_rest(self) -> None:
        """A server may hold the pipe for ever, but a `tee` needs only a moment more."""
        self._poll(0)
        deadline = time.monotonic() + STRAGGLER_SECONDS
        while self.has_writers and (left := deadline - time.monotonic()) > 0:
            self._poll(left)

    def follow(self) -> None:
        """A server would die or stall at its next log line if nobody read the pipe."""
        while self.has_writers:
            self._poll(None)
            if self.output.is_full:
                time.sleep(0.01)

    def end(self) -> None:
        """Returns when every descendant is gone. TERM comes first, so that git drops its locks."""
        self._signal_all(signal.SIGTERM)
        deadline = time.monotonic() + TIDY_UP_SECONDS
        while self._reap():
            if time.monotonic() > deadline:
                self._signal_all(signal.SIGKILL)
            self._poll(0.02)

    def last_folder(self) -> str:
        return os.fsdecode(os.pread(self._folder, 4096, 0)).removesuffix("\n")

    def _poll(self, seconds: float | None, *others: int) -> list[int]:
        """Waits for output, for a death or for one of `others`, and deals with the first two."""
        watched = [self._deaths, *others, *([self._pipe] if self.has_writers else [])]
        ready = select.select(watched, [], [], seconds)[0]
        if self._pipe in ready:
            chunk = os.read(self._pipe, MIB)
            self.has_writers = bool(chunk)
            self.output.add(chunk)
        if self._deaths in ready:
            os.read(self._deaths, 4096)
            self._reap()
        return ready

    def _reap(self) -> bool:
        """Returns whether any child is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._bash and self.exit_code is None:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.exit_code = code if code >= 0 else 128 - code
        except ChildProcessError:
            return False
        return True

    def _signal_all(self, number: int) -> None:
        # The group gets it at one stroke, so that no script goes on to its next line.
        with suppress(OSError):
            os.killpg(self._bash, number)
        for process in with_descendants([os.getpid()], children_by_parent())[1:]:
            with suppress(OSError):
                if os.getpgid(process) != self._bash:
                    os.kill(process, number)
