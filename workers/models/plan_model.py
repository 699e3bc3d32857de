"""The narrower Responses API on which OpenAI serves a ChatGPT plan."""

from openai import AsyncOpenAI
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.providers.openai_chatgpt import OpenAIChatGPTProvider
from pydantic_ai.settings import ModelSettings

from workers.models.responses_model import ResponsesModel

NAMESPACE = {"type": "namespace", "name": "hq", "description": "Your tools."}


def plan_model(name: str, client: AsyncOpenAI, settings: ModelSettings) -> Model:
    """The library's provider leaves out the fields that the plan refuses. HQ signs each request."""
    return _PlanModel(name, provider=OpenAIChatGPTProvider(openai_client=client), settings=settings)


class _PlanModel(ResponsesModel):
    """OpenAI's docs want function tools in a namespace, and the library lists them without one."""

    def prepare_request(
        self, model_settings: ModelSettings | None, model_request_parameters: ModelRequestParameters
    ) -> tuple[ModelSettings | None, ModelRequestParameters]:
        settings, parameters = super().prepare_request(model_settings, model_request_parameters)
        tools = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters_json_schema,
                "strict": False,
            }
            for tool in parameters.function_tools
        ]
        if tools:
            wrapped = ModelSettings(extra_body={"tools": [NAMESPACE | {"tools": tools}]})
            settings = (settings or ModelSettings()) | wrapped
        return settings, parameters
