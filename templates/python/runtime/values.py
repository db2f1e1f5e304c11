"""JSON's view of Python values, for rules and for lists whose items must differ."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

from pydantic import BaseModel


def is_a(value: object, model: type) -> bool:
    """Do as isinstance does, without making a type checker judge the rule that follows."""
    return isinstance(value, model)


def is_number(value: object) -> bool:
    """Report whether a value is a JSON number. In Python, True is an int as well."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_empty(value: object, *, models_too: bool = False) -> bool:
    """Report whether a value is null, or a string, list or map with nothing in it."""
    if models_too and isinstance(value, BaseModel):
        value = value.model_dump()
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)


def length(value: object) -> float:
    """Return the length of a string or a list, and otherwise NaN, which fails every comparison."""
    return len(value) if isinstance(value, str | list | tuple) else math.nan


def is_one_of(value: object, *choices: object) -> bool:
    """Report whether a value means the same in JSON as one of the choices."""
    return fingerprint(value) in map(fingerprint, choices)


def is_unlisted(value: object, *members: str) -> bool:
    """Report whether a value is a string that an open enum does not list."""
    return isinstance(value, str) and value not in members


def items_of(value: object) -> Sequence[Any]:
    """Return the items of a list or a tuple, and none for any other value."""
    return value if isinstance(value, list | tuple) else ()


def entries_of(value: object) -> dict[Any, Any]:
    """Return a map itself, and an empty one for any other value."""
    return value if isinstance(value, dict) else {}


def fingerprint(value: object) -> Hashable:
    """Return what two values share exactly when they mean the same: 1 equals 1.0, but not true."""
    if isinstance(value, BaseModel):
        value = value.model_dump()
    if isinstance(value, dict):
        return frozenset([(str(key), fingerprint(item)) for key, item in value.items()])
    if isinstance(value, list | tuple):
        return tuple([fingerprint(item) for item in value])
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return value if isinstance(value, Hashable) else id(value)
