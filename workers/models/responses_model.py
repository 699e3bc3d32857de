"""OpenAI's Responses API."""

from typing import Any

from pydantic_ai.models.openai import OpenAIResponsesModel


class ResponsesModel(OpenAIResponsesModel):
    async def _prepare_responses_create(self, *arguments: Any, **options: Any) -> Any:
        """The client would walk each item's types, which takes long and changes nothing.

        It leaves `extra_body` as it is, so the conversation goes there.
        """
        request, settings = await super()._prepare_responses_create(*arguments, **options)
        body = settings.get("extra_body") or {}
        assert isinstance(body, dict)
        extra = {"extra_body": body | {"input": request["input"]}}
        return {**request, "input": []}, settings | extra
