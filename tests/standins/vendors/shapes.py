"""Checks JSON against the `TypedDict`s of a vendor's own client, which itself checks nothing."""

import collections.abc
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


class Invalid(Exception):
    """The vendor would answer this request with a 400."""


def require(rule_holds, complaint):
    if not rule_holds:
        raise Invalid(complaint)


def check_shape(value, shape, where="body"):
    """A field that the vendor does not name is wrong too."""
    origin, inner = get_origin(shape), get_args(shape)
    if shape in (object, Any):
        return
    if origin in (Required, Annotated):
        check_shape(value, inner[0], where)
    elif origin in (Union, UnionType):
        _check_any(value, inner, where)
    elif origin is Literal:
        require(value in inner, f"{where}: {value!r} is none of {inner}")
    elif is_typeddict(shape):
        require(isinstance(value, dict), f"{where}: not an object")
        fields, required = _fields(shape)
        require(value.keys() <= fields.keys(), f"{where}: unknown {value.keys() - fields.keys()}")
        require(required <= value.keys(), f"{where}: missing {required - value.keys()}")
        for name, each in value.items():
            check_shape(each, fields[name], f"{where}.{name}")
    elif origin in (dict, collections.abc.Mapping):
        require(isinstance(value, dict), f"{where}: not an object")
        for name, each in value.items():
            check_shape(each, inner[1], f"{where}.{name}")
    elif origin:
        require(isinstance(value, list), f"{where}: not a list")
        for number, each in enumerate(value):
            check_shape(each, inner[0], f"{where}.{number}")
    else:
        kinds = (int, float) if shape is float else (shape,)
        require(type(value) in kinds, f"{where}: not {shape}")


def _check_any(value, shapes, where):
    complaints = []
    for shape in shapes:
        try:
            if _could_be(value, shape):
                return check_shape(value, shape, where)
        except Invalid as invalid:
            complaints.append(str(invalid))
    raise Invalid("; or ".join(complaints) or f"{where}: fits no alternative")


def _could_be(value, shape):
    """Passes over an alternative with another `type` or `role`, so a complaint stays short."""
    if not (is_typeddict(shape) and isinstance(value, dict)):
        return isinstance(value, dict) == (get_origin(shape) is dict) or shape is object
    fields = _fields(shape)[0]
    tags = {name: fields[name] for name in ("type", "role") if name in value and name in fields}
    return all(
        value[name] in get_args(tag) for name, tag in tags.items() if get_origin(tag) is Literal
    )


@cache
def _fields(shape):
    marked = get_type_hints(shape, include_extras=True)
    required = {name for name, hint in marked.items() if get_origin(hint) is Required}
    return get_type_hints(shape), required
