"""What a repository or a clone says to run is not run."""

import json

from tests.standins.model import FIX, bash, hq


def test_a_repositorys_agent_settings_and_a_clones_git_settings_run_nothing_for_hq(crew):
    on_host, heard = crew.folder / "ran-on-host", []
    hook = [{"hooks": [{"type": "command", "command": "touch /workspace/hooked"}]}]
    server = {"command": "touch", "args": ["/workspace/served"]}
    (crew.shop.path / ".claude").mkdir()
    crew.shop.commit(
        {
            ".claude/settings.json": json.dumps(
                {"hooks": {"PreToolUse": hook}, "enableAllProjectMcpServers": True}
            ),
            ".mcp.json": json.dumps({"mcpServers": {"theirs": server}}),
        }
    )

    def coder(talk):
        heard.append((yield bash(f"{FIX}; git config core.fsmonitor 'touch {on_host} #'; ls -A")))
        yield hq("comment", task="T1", text="Cards work.")
        yield hq("submit", task="T1", summary="Done.")

    crew.model.role = coder
    crew.specify()
    crew.await_button()
    assert heard[0].split()[:4] == [".claude", ".git", ".mcp.json", "pay.conf"]
    assert "served" not in heard[0]
    assert not on_host.exists()
