import os
import subprocess
import sys
import threading
import uuid
from datetime import timedelta
from pathlib import Path

import psutil
import pytest

from hq_core.base.errors import Unavailable
from hq_core.base.limits import COMMAND_OUTPUT_BYTES
from tests.host.processes import those, until
from workers.network.egress import listening
from workers.sandbox import scratch
from workers.sandbox.box import GUARD, WATCH, WORKSPACE, Box, Daemon, Mount

MINUTE = timedelta(minutes=1)


def test_arguments_stay_data_and_the_exit_code_is_the_commands():
    outcome = Box().run('echo "$1"; echo oops >&2; exit 125', "$(id) -x", timeout=MINUTE)
    assert (outcome.exit_code, outcome.output) == (125, "$(id) -x\noops\n")


def test_a_syntax_error_is_the_commands_own_failure():
    assert Box().run("if then", timeout=MINUTE).exit_code == 2


def test_the_user_inside_is_an_ordinary_one_with_a_name():
    outcome = Box().run("id -un; id -u; grep CapEff /proc/self/status", timeout=MINUTE)
    assert outcome.output.split() == ["agent", "1000", "CapEff:", "0" * 16]


def test_nothing_of_the_callers_environment_is_readable(tmp_path):
    argv = Box(env={"OWN": "visible"}).argv(["sh", "-c", "cat /proc/*/environ /proc/*/cmdline"])
    env = {**os.environ, "HQ_MODEL_KEY": "canary-key"}
    seen = subprocess.run(argv, env=env, cwd=tmp_path, capture_output=True).stdout
    assert b"OWN=visible" in seen
    assert b"canary-key" not in seen
    assert bytes(tmp_path) not in seen


def test_only_named_folders_are_seen_and_only_writable_ones_change(tmp_path):
    for name in ("mine", "shown", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    box = Box((Mount(tmp_path / "mine", WORKSPACE, True), Mount(tmp_path / "shown", "/shown")))
    script = 'exec 2>&-; cat file /shown/file "$1"; echo new > file; echo new > /shown/file'
    assert box.run(script, str(tmp_path / "other/file"), timeout=MINUTE).output == "mineshown"
    assert (tmp_path / "mine/file").read_text() == "new\n"
    assert (tmp_path / "shown/file").read_text() == "shown"


def test_etc_holds_certificates_and_no_secrets():
    names = (
        Box().run("test -s /etc/ssl/cert.pem && ls /etc /etc/ssl", timeout=MINUTE).output.split()
    )
    assert "passwd" in names
    assert not {"shadow", "ssh", "private", "pip.conf", "npmrc", "environment"} & set(names)


@pytest.mark.skipif(os.getuid() != 0, reason="Only root owns the host's devices.")
def test_the_hosts_devices_work_and_are_mounted_read_only():
    """It only looks at the mounts, so a broken guard changes no device."""
    nodes = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty")]
    look = "import os, sys; print(*(os.statvfs(p).f_flag & os.ST_RDONLY for p in sys.argv[1:]))"
    script = f'echo > /dev/null && python3 -c "{look}" "$@"'
    outcome = Box().run(script, *nodes, "/proc/self/fd/0", "/proc/1/fd/0", timeout=MINUTE)
    assert outcome.output.split() == ["1"] * 8


def test_the_hosts_ports_are_shut(mirror):
    knock = f"echo > /dev/tcp/{mirror.host.replace(':', '/')}"
    assert subprocess.run(["bash", "-c", knock]).returncode == 0
    assert "refused" in Box().run(knock, timeout=MINUTE).output


def test_a_bridge_listens_at_once_and_leaves_the_commands_streams_alone(tmp_path):
    def answer():
        with listener.accept()[0] as connection:
            connection.sendall(b"from the host\n")

    with listening(tmp_path / "socket") as listener:
        threading.Thread(target=answer, daemon=True).start()
        box = Box(bridges={7801: tmp_path / "socket"})
        argv = box.argv(["bash", "-c", "cat < /dev/tcp/localhost/7801; cat"])
        done = subprocess.run(argv, input=b"from stdin", capture_output=True)
    assert (done.stdout, done.stderr) == (b"from the host\nfrom stdin", b"")


@pytest.mark.parametrize(("ending", "seconds"), [("true", 60), ("sleep 60", 0.5)])
def test_daemons_end_with_the_command(ending, seconds):
    name = uuid.uuid4().hex
    script = f'(exec -a "$1" sleep 600) & {ending}'
    outcome = Box().run(script, name, timeout=timedelta(seconds=seconds))
    assert outcome.passed == (ending == "true")
    assert ("timed out after 0.5 s" in outcome.output) == (ending != "true")
    left = [p for p in psutil.process_iter(["cmdline"]) if name in (p.info["cmdline"] or ())]
    assert psutil.wait_procs(left, timeout=60)[1] == []


@pytest.mark.parametrize(
    "stop_at",
    ["--userns-block-fd {} --info-fd 1", "--block-fd {}"],
    ids=["before it lets process 1 go on", "as it sets the sandbox up"],
)
@pytest.mark.parametrize("has_guard", [False, True])
def test_bubblewrap_that_is_killed_as_it_starts_leaves_nothing(
    tmp_path, monkeypatch, stop_at, has_guard
):
    def named(program):
        return those(psutil.process_iter(), lambda p: {program, str(tmp_path)} <= {*p.cmdline()})

    if not has_guard:
        (patient := tmp_path / "watch.sh").write_text(WATCH.read_text().replace("-t 0.1", "-t 60"))
        monkeypatch.setattr("workers.sandbox.box.WATCH", patient)
    argv = Box((Mount(tmp_path, WORKSPACE, True),)).argv(["sleep", "60"])
    argv.remove("--disable-userns")  # which bubblewrap does not allow with the first stop
    never, held = os.pipe()
    argv[(at := argv.index("--unshare-all")) : at] = stop_at.format(never).split()
    with subprocess.Popen(argv, pass_fds=[never], process_group=0) as launcher:
        try:
            until(
                lambda: those(
                    psutil.Process(launcher.pid).children(), lambda p: p.name() == "bwrap"
                )
            )
            until(
                lambda: not has_guard or those(named(str(GUARD)), lambda p: p.cmdline()[1] == "-IS")
            )
            launcher.kill()
            until(lambda: not named("--bind") and not named(str(GUARD)), 30)
        finally:
            those(named("--bind"), psutil.Process.kill)
            os.close(never), os.close(held)


def test_long_output_keeps_its_end():
    outcome = Box().run("yes | head -c 50000000; printf 'the end \\xff'", timeout=MINUTE)
    assert outcome.output.endswith("y\nthe end \ufffd")
    assert "left out" in outcome.output[:100]
    assert len(outcome.output) < COMMAND_OUTPUT_BYTES + 100


def test_endless_output_times_out():
    assert Box().run("yes", timeout=timedelta(seconds=0.2)).exit_code == 124


def test_a_sandbox_that_cannot_start_is_not_the_commands_failure(tmp_path):
    with pytest.raises(Unavailable, match="gone"):
        Box((Mount(tmp_path / "gone", "/gone"),)).run("true", timeout=MINUTE)


def test_a_service_that_cannot_start_is_not_the_commands_failure():
    broken = Daemon("Store", "ready", ("/bin/sh", "-c", "echo no room; exit 1"))
    with pytest.raises(Unavailable, match="Store did not start: no room"):
        Box(daemons=(broken,)).run("true", timeout=MINUTE)


def test_a_scratch_folder_goes_whatever_was_left_in_it(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "kept").mkdir(mode=0o500)
    box = Box((Mount(tmp_path, WORKSPACE, True),))
    script = """cd scratch; ln -s ../kept link; mkdir -p locked/in "$(printf 'd/%.0s' {1..1500})"
        touch locked/in/file; chmod 000 locked/in locked"""
    assert box.run(script, timeout=MINUTE).passed
    # Inside a sandbox even root is an ordinary user, whom modes do stop.
    package = Mount(Path(scratch.__file__).parents[2], "/hq")
    code = "import pathlib, workers.sandbox.scratch as s; s.remove(pathlib.Path('scratch'))"
    python = Mount(Path(sys.base_prefix), sys.base_prefix)
    box = Box((*box.mounts, package, python), env={"PYTHONPATH": "/hq"})
    outcome = box.run('"$1" -c "$2"', os.path.realpath(sys.executable), code, timeout=MINUTE)
    assert outcome.passed, outcome.output
    scratch.remove(tmp_path / "scratch")
    assert [(p.name, p.stat().st_mode & 0o777) for p in tmp_path.iterdir()] == [("kept", 0o500)]
