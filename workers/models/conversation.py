"""What a model has been told and has said. It only grows at its end.

So the provider's cache holds, and so do the signatures on the model's thinking.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from hq_core.base.storage.base import storable
from hq_core.records.budgets.prices import Usage
from workers.base.tool import Reply, ToolSpec
from workers.models.size import PREAMBLE, Size, size_of, size_of_reply

NOT_SHOWN = "[Your model would not take the picture. Do not claim to have seen it.]"


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    arguments: dict[str, Any] | str  # text, if the model wrote no JSON object
    is_cut: bool = False  # the reply reached its greatest length inside this call


@dataclass(frozen=True)
class Turn:
    """One reply of the model."""

    thought: str
    said: str
    calls: tuple[Call, ...]
    # Why a reply with no call may have been meant to make one: some providers drop a broken call.
    mishap: Literal["cut", "broken"] | None = None


class Conversation:
    def __init__(self, system: str, tools: Sequence[ToolSpec]) -> None:
        self.parameters = ModelRequestParameters(
            instruction_parts=[ai.InstructionPart(content=system)],
            # A strict schema would make every optional argument a required one.
            function_tools=[
                ToolDefinition(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=tool.schema,
                    strict=False,
                )
                for tool in tools
            ],
        )
        self.size = sum(map(size_of, tools), PREAMBLE + size_of(system))
        self._answered: list[ai.ModelMessage] = []
        self._news: list[ai.ModelRequestPart] = []

    @property
    def messages(self) -> list[ai.ModelMessage]:
        return [*self._answered, ai.ModelRequest(list(self._news))]

    def tell(self, text: str) -> None:
        text = storable(text)
        self._news.append(ai.UserPromptPart(text))
        self.size += size_of(text)

    def show(self, reply: Reply) -> None:
        """Tells a text with its pictures."""
        self._news.append(ai.UserPromptPart([storable(reply.text), *_images(reply)]))
        self.size += size_of_reply(reply)

    def drop_new_pictures(self) -> bool:
        """Takes them out of what the model has yet to answer. False if there were none."""
        found = False
        for part in self._news:
            if isinstance(part, ai.UserPromptPart | ai.ToolReturnPart) and isinstance(
                part.content, list
            ):
                part.content, found = f"{part.content[0]}\n{NOT_SHOWN}", True
        return found

    def add_result(self, call: Call, reply: Reply) -> None:
        # Some providers refuse an empty result.
        reply = Reply(storable(reply.text) or "(nothing)", reply.failed, reply.pictures)
        content = [reply.text, *_images(reply)] if reply.pictures else reply.text
        self._news.append(ai.ToolReturnPart(call.tool, content, call.id))
        self.size += size_of_reply(reply)

    def add_response(self, response: ai.ModelResponse, usage: Usage | None) -> Turn:
        """`usage` is None if the provider reported none."""
        self._answered, self._news = [*self.messages, _without_last_thoughts(response)], []
        if usage:
            counted = usage.context + usage.output
            self.size = Size(counted, counted)
        else:
            self.size += size_of(storable(repr(response.parts)))
        cut = response.parts[-1] if response.parts and response.finish_reason == "length" else None
        calls = (
            Call(call.tool_call_id, call.tool_name, _arguments(call), is_cut=call is cut)
            for call in response.tool_calls
        )
        turn = Turn(response.thinking or "", response.text or "", tuple(calls))
        if turn.calls or response.finish_reason not in ("length", "error"):
            return turn
        return replace(turn, mishap="cut" if response.finish_reason == "length" else "broken")


def _images(reply: Reply) -> list[ai.BinaryImage]:
    return [ai.BinaryImage(each.content, media_type=each.media_type) for each in reply.pictures]


def _without_last_thoughts(response: ai.ModelResponse) -> ai.ModelResponse:
    """Anthropic and OpenAI refuse to be shown thinking that led to nothing."""
    parts = list(response.parts)
    while parts and isinstance(parts[-1], ai.ThinkingPart):
        parts.pop()
    return replace(response, parts=parts)


def _arguments(call: ai.ToolCallPart) -> dict[str, Any] | str:
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):
        return str(call.args)
