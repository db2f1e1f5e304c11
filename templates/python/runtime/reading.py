"""Reads JSON as strictly as envgen does, which neither pydantic nor json does by itself."""

import json
import math
import re
from decimal import Decimal
from typing import Any, NoReturn

from pydantic_core import from_json, to_json

from .refusal import Problem, spell_path

MAX_BYTES = 16 << 20
_MAX_DEPTH = 256
# Python refuses to convert an int with more digits.
_MAX_DIGITS = 4300
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")


class Unreadable(Exception):
    """The text is not one JSON document within the limits."""

    def __init__(self, code: str, message: str, steps: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.problem = Problem(spell_path(steps), code, message)


class _Repeating(dict[str, Any]):
    """An object in which a key came twice."""

    key: str


def is_plain_json(data: bytes) -> bool:
    """Report whether data surely repeats no key. Raise ValueError if it has NaN or is no JSON."""
    # A repeated key is written back only once, so a colon goes missing. An escaped colon would be
    # written back as a plain one, and make up for it.
    written_back = to_json(from_json(data, allow_inf_nan=False, cache_strings="keys"))
    return written_back.count(b":") == data.count(b":") and not _ESCAPED_COLON.search(data)


def read_document(data: bytes) -> object:
    """Return the one value in data, or raise Unreadable."""
    if len(data) > MAX_BYTES:
        raise Unreadable("too_large", f"the text is longer than the limit of {MAX_BYTES} bytes")
    if not data.strip():
        raise Unreadable("no_json", "the document is empty")
    try:
        document = read_json(data.decode())
    except UnicodeDecodeError as error:
        raise Unreadable("syntax", f"byte {error.start} is not UTF-8") from None
    except json.JSONDecodeError as error:
        cut_off = error.pos == len(error.doc) or error.msg.startswith("Unterminated")
        message = f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        raise Unreadable("cut_off" if cut_off else "syntax", message) from None
    except RecursionError:
        raise _too_deep() from None
    _check(document, [])
    return document


def read_json(text: str) -> Any:
    """Read JSON in which a whole number is an int, however it is written."""
    return json.loads(
        text,
        object_pairs_hook=_object,
        parse_float=_number,
        parse_int=lambda digits: int(digits) if len(digits) <= _MAX_DIGITS else float(digits),
        parse_constant=_no_constant,
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = _Repeating()
    for key, value in pairs:
        if key in repeating:
            repeating.key = key
            break
        repeating[key] = value
    return repeating


def _number(text: str) -> int | float:
    nearest = float(text)
    # An int has every digit of a 64-bit number, and holds what is too large for a float.
    if (nearest.is_integer() and abs(nearest) <= 2**63) or math.isinf(nearest):
        digits, _, exponent = text.lower().partition("e")
        if not digits.strip("-0."):
            return 0
        if len(exponent.lstrip("+-0")) < 10:
            exact = Decimal(text)
            if 0 <= exact.adjusted() < 400 and exact == int(exact):
                return int(exact)
    return nearest


def _no_constant(name: str) -> NoReturn:
    raise Unreadable("syntax", f"{name} is not JSON")


def _too_deep() -> Unreadable:
    return Unreadable("too_deep", f"objects and lists nest more than {_MAX_DEPTH} deep")


_SURROGATE = re.compile("[\ud800-\udfff]")


def _check(value: object, steps: list[str | int]) -> None:
    if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        raise Unreadable("syntax", "a string has half of a surrogate pair", tuple(steps))
    if not isinstance(value, dict | list):
        return
    if len(steps) == _MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, _Repeating):
        message = "the key comes twice; expected it once"
        raise Unreadable("duplicate_key", message, (*steps, value.key))
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        _check(step, steps)
        steps.append(step)
        _check(item, steps)
        steps.pop()
