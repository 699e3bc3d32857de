"""What every tool is: a class whose fields are its arguments and whose docstring is its help."""

import inspect
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from hq_core.base.errors import Refused

# These schema keys are not sent: pydantic enforces them, and every request would pay for them.
OMITTED_SCHEMA_KEYS = ("title", "default", "minLength", "maxLength", "additionalProperties")


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False  # the call was refused, or its command failed
    pictures: tuple[Picture, ...] = ()


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")
    called: ClassVar[str]
    only_reads: ClassVar[bool] = False  # so it may run beside others, and a RED need not wait

    def __init_subclass__(cls) -> None:
        if "called" not in vars(cls):
            cls.called = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    @cache
    def spec(cls) -> ToolSpec:
        schema = cls.model_json_schema()
        compact = _compact(schema, schema.pop("$defs", {}))
        compact.pop("description", None)
        return ToolSpec(cls.called, " ".join(inspect.cleandoc(cls.__doc__ or "").split()), compact)

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as invalid:
            raise Refused(f"{faults_in(invalid)}. Correct that and call again.") from None


def faults_in(invalid: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())


def _compact(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    schema = dict(schema)
    if choices := schema.pop("anyOf", None):
        # An optional argument is left out, not sent as null.
        schema = choices[0] | schema
    if reference := schema.pop("$ref", None):
        schema = named[reference.rpartition("/")[2]] | schema
    if "items" in schema:
        schema["items"] = _compact(schema["items"], named)
    if "properties" in schema:
        schema["properties"] = {k: _compact(v, named) for k, v in schema["properties"].items()}
    return {key: value for key, value in schema.items() if key not in OMITTED_SCHEMA_KEYS}
