"""Reads one request, and writes one line: its answer, or why there is none."""

import json
import os
import resource
import sys
from collections.abc import Callable
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.limits import FILE_TOOL_MEMORY_BYTES


def main() -> None:
    serve(_answer)


def serve(answer_to: Callable[[dict[str, str]], dict[str, Any]]) -> None:
    # A library's warning must not get into the answer.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_DATA, (FILE_TOOL_MEMORY_BYTES,) * 2)
    try:
        answer = answer_to(json.loads(sys.stdin.readline()))
    except Refused as refusal:
        answer = {"failure": str(refusal)}
    except (MemoryError, RecursionError):
        answer = {"failure": "That is too large, or nested too deeply, to read."}
    except Exception as failure:
        answer = {"failure": f"That failed ({type(failure).__name__}: {failure})."}
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def _answer(request: dict[str, str]) -> dict[str, Any]:
    if "query" in request:
        from workers.web.inside.keyless_search import search

        return {"results": search(request["query"])}
    from workers.web.inside.download import download

    return download(request["url"], float(request["seconds"]))
