"""A tool's schema comes from outside: it may be broken, and nothing that it names is fetched."""

import json
from typing import Any

from jsonschema import Draft7Validator, SchemaError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from hq_core.base.errors import Refused
from hq_core.base.limits import LOOKUP_ARGUMENT_CHARACTERS
from hq_core.base.plain_text import clipped, one_line
from hq_core.base.storage.base import storable
from hq_core.records.mcp.tools import ServerTool

# A pattern is in the server's dialect and can take any time, so those are left to the server.
_LEFT_TO_SERVER = ("pattern", "patternProperties", "additionalProperties", "unevaluatedProperties")


def schema_fault(schema: dict[str, Any]) -> str:
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except SchemaError as wrong:
        return f"its schema is broken at {one_line(wrong.json_path)} ({one_line(wrong.message)})"
    except (RecursionError, TypeError, AttributeError, ValueError):
        return "its schema is broken"
    return ""


def check_arguments(tool: ServerTool, arguments: dict[str, Any]) -> None:
    """So that the owner is not asked about a call that cannot work."""
    try:
        written = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise Refused("The arguments hold a number that JSON does not have.") from None
    if len(written) > LOOKUP_ARGUMENT_CHARACTERS or storable(written) != written:
        raise Refused(f"The arguments may be {LOOKUP_ARGUMENT_CHARACTERS:,} characters of text.")
    schema = tool.definition.arguments
    checker = validators.extend(_dialect(schema), dict.fromkeys(_LEFT_TO_SERVER, lambda *_: ()))
    try:
        wrong = best_match(checker(schema, registry=Registry()).iter_errors(arguments))
    except (Unresolvable, RecursionError):
        raise Refused(f"The schema of {tool.name} is broken: a $ref leads nowhere.") from None
    if wrong:
        where = wrong.json_path.replace("$", "arguments", 1)
        wanted = clipped(json.dumps(schema, ensure_ascii=False, separators=(",", ":")), 3000)
        raise Refused(f"{where}: {one_line(wrong.message, 300)}. {tool.name} takes {wanted}")


def _dialect(schema: dict[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft7Validator)
