"""Gemini, whose client needs two things put right."""

from typing import Any

from google.genai import types
from pydantic_ai.models.google import GoogleModel


class GeminiModel(GoogleModel):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._sent: list[tuple[object, dict[str, Any]]] = []  # each content, and its JSON

    async def _build_content_and_config(
        self, *arguments: Any, **options: Any
    ) -> tuple[list[types.ContentUnionDict], types.GenerateContentConfigDict]:
        contents, config = await super()._build_content_and_config(*arguments, **options)
        # Or the client follows a reply with further requests, for which nothing is reserved.
        config["automatic_continuation"] = False
        # The client would convert the whole conversation anew, which is most of a late turn's time.
        # So it gets only the end, and the whole takes that one's place in the request's body.
        http = config["http_options"]
        assert http is not None
        http["extra_body"] = {"contents": self._as_json(contents)}
        return contents[-1:], config

    def _as_json(self, contents: list[types.ContentUnionDict]) -> list[dict[str, Any]]:
        for place, content in enumerate(contents):
            if place == len(self._sent) or self._sent[place][0] != content:
                valid = types.Content.model_validate(content)
                dumped = valid.model_dump(mode="json", by_alias=True, exclude_none=True)
                self._sent[place:] = [(content, dumped)]
        return [dumped for _, dumped in self._sent[: len(contents)]]
