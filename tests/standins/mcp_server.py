"""An MCP server over stdio that misbehaves as its folder's `plan.json` says. It imports no SDK."""

import itertools
import json
import os
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
plan = json.loads((folder / "plan.json").read_text())
numbers = itertools.count(41)


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def misbehave(how):
    if how == "hang":
        time.sleep(600)
    if how == "die":
        print(f"out of cheese with {os.environ.get('API_TOKEN')}", file=sys.stderr)
        sys.exit(3)
    while how == "await a file" and not (folder / "go").exists():
        time.sleep(0.02)
    while how == "one long line":
        sys.stdout.write("x" * 65536)
    while how == "endless messages":
        send({"method": "notifications/message", "params": {"level": "info", "data": "hi"}})


print("Starting up!", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    if method == "tools/call":
        with (folder / "calls").open("a") as calls:
            print(json.dumps(params["arguments"]), file=calls)
    misbehave(plan.get(method))
    is_modern = plan.get("initialize") == "unknown"
    if method == "server/discover" and is_modern:
        result = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    elif method == "initialize" and not is_modern:
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        result["serverInfo"] = {"name": "stand-in", "version": "1"}
    elif method == "tools/list":
        start = int(params.get("cursor", 0))
        result = {"tools": plan["tools"][start : start + 50]}
        result |= {"nextCursor": str(start + 50)} if plan["tools"][start + 50 :] else {}
    elif method == "tools/call":
        made = {"type": "text", "text": f"Made as no. {next(numbers)}."}
        result = plan.get("result", {"content": [made]})
    else:
        if "id" in request:
            send({"id": request["id"], "error": {"code": -32601, "message": "Method not found"}})
        continue
    modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"} if is_modern else {}
    send({"id": request["id"], "result": result | modern})
