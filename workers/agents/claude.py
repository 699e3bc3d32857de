"""The Claude Agent SDK as a runtime. No other module imports it."""

import asyncio
import json
import shlex
from collections import deque
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk
from claude_agent_sdk.types import HookEvent

from hq_core.limits import COMMAND_TIME, MODEL_REQUEST_BYTES
from workers.agents.runtime import MODEL_PORT, Assignment, Driver, ToolUse
from workers.agents.tool_server import tool_server
from workers.sandbox.box import Mount

PROCESS_NAME = "claude"
CLI = Path(sdk.__file__).with_name("_bundled") / PROCESS_NAME
INSIDE = "/run/hq/agent"
PREFIX = "mcp__hq__"
LONG = str(COMMAND_TIME // timedelta(milliseconds=1))
ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{MODEL_PORT}",
    "ANTHROPIC_API_KEY": "added-by-the-gateway",
    "CLAUDE_CONFIG_DIR": f"{INSIDE}/state",
    "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
    # The gateway is what waits out the provider's trouble.
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "API_TIMEOUT_MS": LONG,
    # A silent build must outlast its phase.
    "BASH_DEFAULT_TIMEOUT_MS": LONG,
    "BASH_MAX_TIMEOUT_MS": LONG,
    "MCP_TOOL_TIMEOUT": LONG,
    # A background job would survive an interruption.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    # Rebirth takes the place of compaction.
    "DISABLE_AUTO_COMPACT": "1",
    "CLAUDE_CODE_TOTAL_TOKENS_REMINDER": "off",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "ENABLE_TOOL_SEARCH": "false",
}


async def converse(assignment: Assignment, driver: Driver) -> None:
    errors: deque[str] = deque(maxlen=5)
    try:
        options = replace(_options(assignment, driver), stderr=errors.append)
        async with sdk.ClaudeSDKClient(options) as client:
            # Told before the client closes, which waits for the CLI to wind down.
            driver.turn_over(await _talk(client, await driver.opening(), driver))
    except Exception as failure:
        driver.turn_over(f"the agent crashed: {' '.join(errors) or failure}")


async def _talk(client: sdk.ClaudeSDKClient, opening: str, driver: Driver) -> str | None:
    unsaid = [opening]
    interrupting = asyncio.Lock()

    async def interrupt() -> None:
        while True:
            unsaid.append(await driver.next_interruption())
            async with interrupting:
                await client.interrupt()

    watcher = asyncio.create_task(interrupt())
    try:
        result = None
        while unsaid:
            # An interruption still on its way would cut off the very turn that explains it.
            async with interrupting:
                text = "\n\n".join(unsaid)
                unsaid.clear()
                driver.note("heard", text)
                await client.query(text)
            result = None
            async for message in client.receive_response():
                _archive(message, driver)
                result = message if isinstance(message, sdk.ResultMessage) else None
        if result is None:
            return "the agent crashed"
        # The subtype says "success" even after the provider refused.
        return f"the model failed: {result.result or result.subtype}" if result.is_error else None
    finally:
        watcher.cancel()


def _archive(message: sdk.Message, driver: Driver) -> None:
    if not isinstance(message, sdk.AssistantMessage | sdk.UserMessage):
        return
    for block in message.content:
        if isinstance(block, sdk.TextBlock) and isinstance(message, sdk.AssistantMessage):
            driver.note("said", block.text)
        elif isinstance(block, sdk.ToolUseBlock):
            arguments = json.dumps(block.input, ensure_ascii=False)
            driver.note("call", f"{block.name.removeprefix(PREFIX)} {arguments}")
        elif isinstance(block, sdk.ToolResultBlock):
            parts = block.content if isinstance(block.content, list) else [{"text": block.content}]
            driver.note("result", "\n".join(str(part.get("text") or "") for part in parts))


def _options(assignment: Assignment, driver: Driver) -> sdk.ClaudeAgentOptions:
    server = tool_server(assignment.hq_tools, driver)
    own = list(assignment.own_tools)
    state = assignment.folder / "state"
    continues = state.exists()
    state.mkdir(parents=True, exist_ok=True)
    # Without `on_failure`, a hook that raises lets the tool run.
    hook = sdk.HookMatcher(hooks=[partial(_hook, driver)], timeout=600)
    hooks: dict[HookEvent, list[sdk.HookMatcher]] = {
        "PreToolUse": [replace(hook, on_failure="block")],
        "PostToolUse": [hook],
        "PostToolUseFailure": [hook],
    }
    return sdk.ClaudeAgentOptions(
        cli_path=_launcher(assignment, state),
        model=assignment.model,
        system_prompt=assignment.system,
        # The real allow-list: with no Agent, Workflow or Skill in it, no agent can start another.
        tools=own,
        allowed_tools=[*own, *(PREFIX + spec.name for spec in assignment.hq_tools)],
        permission_mode="dontAsk",
        mcp_servers={"hq": {"type": "sdk", "name": "hq", "instance": server}},
        strict_mcp_config=True,
        hooks=hooks,
        # Or a repository's own hooks would run, and `@path` in a text would send that file.
        setting_sources=[],
        verbatim_prompts=True,
        continue_conversation=continues,
        max_buffer_size=MODEL_REQUEST_BYTES,
        client_app="hq",
    )


def _launcher(assignment: Assignment, state: Path) -> Path:
    """The SDK hands its child the whole environment. The sandbox lets none of it in."""
    box = assignment.box
    mounts = [Mount(CLI, f"{INSIDE}/{CLI.name}"), Mount(state, f"{INSIDE}/state", writable=True)]
    # The gateway lets through no model but the run's own.
    env = {**box.env, **ENVIRONMENT, "ANTHROPIC_DEFAULT_HAIKU_MODEL": assignment.model}
    box = replace(box, mounts=(*box.mounts, *mounts), env=env)
    launcher = assignment.folder / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(box.argv([mounts[0].target]))} "$@"\n')
    launcher.chmod(0o700)
    return launcher


async def _hook(driver: Driver, event: Any, *_: object) -> Any:
    name, moment = event["tool_name"], event["hook_event_name"]
    use = ToolUse(name.removeprefix(PREFIX), name.startswith(PREFIX), name == "Bash")
    if moment == "PreToolUse":
        text = await driver.before_tool(use)
        output = {"permissionDecision": "deny", "permissionDecisionReason": text}
    else:
        failed = moment == "PostToolUseFailure" and not event.get("is_interrupt")
        text = await driver.after_tool(use, failed=failed)
        output = {"additionalContext": text}
        if text:
            driver.note("heard", text)
    return {"hookSpecificOutput": {"hookEventName": moment, **output}} if text else {}
