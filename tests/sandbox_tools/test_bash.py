import re

import pytest

from hq_core.base.limits import BASH_LOG_BYTES, BASH_LOGS, BASH_OUTPUT_CHARACTERS


@pytest.mark.parametrize(
    ("command", "text", "failed"),
    [
        ("echo out; echo err >&2; echo more >/dev/stderr", "out\nerr\nmore", False),
        ("true", "(no output)", False),
        ("echo no; exit 3", "no\nExit code 3", True),
        ("\nnope", "bash: line 2: nope: command not found\nExit code 127", True),
        ("set -euo pipefail; false; echo never", "Exit code 1", True),
        ("kill -9 $$", "Exit code 137", True),
        ("kill 0", "Exit code 143", True),
        ("cat; read -r line || echo no input", "no input", False),
        ("cat <<'E'\n$HOME `x` \\ \"\nE", '$HOME `x` \\ "', False),
        ("yes | head -1", "y", False),
        ("set -x; : hello", "++ : hello", False),
        ("ls /proc/self/fd", "0\n1\n2\n3", False),
        (r"printf '\e[31mred\e[0m\n1%%\r100%%\r\na\0b\xff'", "red\n1%\n100%\na␀b\ufffd", False),
        pytest.param(f"echo {'x' * 300_000} | wc -c", "300001", False, id="long"),
    ],
)
def test_a_command_gives_its_output_and_its_exit_code(agent, command, text, failed):
    reply = agent("Bash", command=command)
    assert (reply.text, reply.failed) == (text, failed)


@pytest.mark.parametrize("then", ["true", "exit 1", "trap true EXIT", "set -eC; false"])
def test_the_folder_lasts_for_every_tool_and_variables_do_not(agent, then):
    agent.has({"a b/file": "here"})
    moved = agent("Bash", command=f"export X=1; cd 'a b'; {then}")
    assert "[The folder is now /workspace/a b]" in moved.text
    assert agent.bash('pwd; echo "<$X>"') == "/workspace/a b\n<>"
    assert agent.gets("Read", file_path="file") == "1\there"


def test_a_folder_whose_name_is_not_utf8_lasts(agent):
    agent.bash(r"mkdir $'\xff'; cd $'\xff'; touch in")
    assert agent.bash("ls") == "in"


def test_a_command_is_never_run_in_another_folder_unawares(agent):
    agent.has({"precious": "", "build/junk": ""})
    assert "now /workspace]" in agent.bash("cd build") + agent.bash("rm -r ../build")
    agent.bash("mkdir build; cd build")
    (agent.workspace / "build").rmdir()
    assert "/workspace/build is gone" in agent.is_refused("Bash", command="rm -f *")
    assert agent.bash("ls") == "precious"


def test_a_server_outlives_its_call_and_its_output_is_kept(agent):
    server = "while :; do read -r word <fifo; echo heard $word; echo $word >back; done"
    started = agent.bash(f"mkfifo fifo back; {server} &")
    log = re.search(r"/hq/output/\S+log", started)[0]
    assert agent.bash("echo hello >fifo; cat back") == "hello"
    assert agent.bash(f"until grep heard {log}; do sleep 0.01; done") == "heard hello"


def test_a_time_limit_ends_the_command_whole(agent):
    agent.leaves_a_server()
    reply = agent("Bash", command="setsid sleep 902 & sleep 903; touch never", timeout=0.3)
    assert (reply.text, reply.failed) == ("HQ ended the command: it timed out after 0.3 s.", True)
    assert agent.running("sleep") == ["900"]
    assert not (agent.workspace / "never").exists()


def test_long_output_keeps_its_start_and_end_and_the_whole_is_in_a_file(agent):
    for lines in (5000, 200_000):
        text = agent.bash(f"seq {lines}")
        assert text.startswith("1\n2\n") and text.endswith(f"\n{lines}")
        assert len(text) < BASH_OUTPUT_CHARACTERS + 200
        log = re.search(r"the whole in (\S+log)", text)[1]
        assert agent.bash(f"seq {lines} | cmp - {log} && echo same") == "same"
        assert agent.gets("Read", file_path=log, offset=-1) == f"{lines}\t{lines}"


def test_a_flood_is_bounded_on_disk(agent):
    text = agent.bash(f"yes | head -c {2 * BASH_LOG_BYTES}; echo the end")
    assert "The first 16 MiB are in /hq/output/1.log" in text and text.endswith("the end")
    assert agent.bash("stat -c %s /hq/output/1.log") == str(BASH_LOG_BYTES)
    for _ in range(BASH_LOGS + 2):
        agent.bash("seq 5000")
    assert agent.bash("ls /hq/output | wc -l") == str(BASH_LOGS)


def test_a_flood_without_end_is_ended(agent):
    # The source is bounded, in case the limit fails.
    text = agent.is_refused("Bash", command="head -c 2G /dev/zero")
    assert text.endswith("HQ ended the command: it printed more than 1 GiB.")


def test_the_projects_programs_and_ripgrep_are_on_the_path(agent):
    script = "#!/bin/sh\necho own $0"
    agent.has({".venv/bin/python3": script, "node_modules/.bin/vite": script})
    assert agent.bash("chmod +x .venv/bin/* node_modules/.bin/*; python3; vite; rg -o a <<<a") == (
        "own /workspace/.venv/bin/python3\nown /workspace/node_modules/.bin/vite\na"
    )


def test_the_tools_do_not_look_like_a_program_that_an_agent_would_kill(agent):
    seen = agent.bash("cat /proc/{2,$PPID,$$}/{comm,cmdline} # vite")
    assert "hq-tools" in seen and not re.search("python|server|vite", seen)
