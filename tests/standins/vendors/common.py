"""What passes between the stand-in provider and the four APIs that it speaks.

Each API's module reads a request into the shape of Messages, which scripts know, and writes a
reply from blocks of that shape.
"""

import json
from dataclasses import dataclass, field

RETRY_SECONDS = 40


@dataclass(frozen=True)
class Tokens:
    input: int = 0  # neither read from the cache nor written to it
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # with the reasoning

    @property
    def context(self):
        return self.input + self.cache_read + self.cache_write

    @property
    def reasoning(self):
        return self.output // 2


@dataclass
class Request:
    model: str
    system: str
    tools: list
    messages: list
    max_tokens: int | None
    # The request as its vendor caches it: the settings that count, and then each message as sent.
    pieces: list
    # How many of the pieces the request asks to have cached. None where caching is automatic.
    breakpoints: list | None = None
    wants_usage: bool = True


@dataclass
class Reply:
    model: str
    blocks: list
    tokens: Tokens
    stop: str  # end, calls, max_tokens or refusal
    wants_usage: bool = True


@dataclass
class Failure:
    status: int
    message: str
    fields: dict
    headers: dict = field(default_factory=dict)


def text(words):
    return {"type": "text", "text": words}


def picture(base64):
    return {"type": "image", "source": {"data": base64}}


def thinking(words, signature):
    return {"type": "thinking", "thinking": words, "signature": signature}


def call(call_id, name, arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def result(call_id, content):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def add_blocks(messages, role, blocks):
    """Messages of one side that follow each other are one turn."""
    if not messages or messages[-1]["role"] != role:
        messages.append({"role": role, "content": []})
    messages[-1]["content"] += blocks


def arguments_text(block):
    """A script gives broken arguments as a string."""
    return block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])


def halves(words):
    return words[: len(words) // 2], words[len(words) // 2 :]


def data_line(event):
    return f"data: {json.dumps(event)}\n\n"


def named_line(event):
    return f"event: {event['type']}\n{data_line(event)}"
