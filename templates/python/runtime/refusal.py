"""Refusals, and the problems that pydantic's errors stand for."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

_MAX_PROBLEMS = 100
# pydantic lists either all of its errors or none, and needs most of a kilobyte for each.
_MAX_ERRORS = 100_000


class Problem(NamedTuple):
    """One reason for a refusal. The path, such as findings[2].met, is empty for the whole."""

    path: str
    code: str
    message: str

    def __str__(self) -> str:
        line = f"{self.path}: {self.message}" if self.path else self.message
        # An agent's text must not steer a terminal.
        return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)


class Refusal(ValueError):
    """A reply or a document is no valid envelope. The correction asks the agent for it again."""

    def __init__(self, kind: str, problems: Sequence[Problem], correction: str) -> None:
        super().__init__(kind, problems, correction)
        self.kind, self.problems, self.correction = kind, list(problems), correction

    def __str__(self) -> str:
        separator = " " if len(self.problems) == 1 else "\n  "
        return separator.join([f"{self.kind} refused:", *map(str, self.problems)])


def problem(code: str, message: str, *, at: tuple[str | int, ...] = ()) -> PydanticCustomError:
    """Return the error for a validator to raise, about its value or about a place below it."""
    return PydanticCustomError(code, "{message}", {"at": at, "message": message})


def broken_rule(message: str, *keys: str) -> PydanticCustomError:
    """Return the error for a broken rule, about the field that the keys lead to."""
    return problem("rule", message, at=keys)


def all_of(errors: Sequence[PydanticCustomError], value: object) -> ValidationError:
    """Return the one error with which a validator reports several."""
    details: list[InitErrorDetails] = [{"type": error, "input": value} for error in errors]
    return ValidationError.from_exception_data(type(value).__name__, details)


def spell_path(steps: Sequence[str | int]) -> str:
    """Write a path as envgen does."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            key = _clip(step)
            if not key or not all(c.isalpha() or c.isdecimal() or c in "_-$" for c in key):
                key = json.dumps(key, ensure_ascii=False)
            path += f".{key}" if path else key
    return path


_CODES = {
    "extra_forbidden": "unknown_key",
    "finite_number": "overflow",
    "greater_than": "range",
    "greater_than_equal": "range",
    "less_than": "range",
    "less_than_equal": "range",
    "literal_error": "enum",
    "multiple_of": "multiple",
    "recursion_loop": "too_deep",
    "string_too_long": "length",
    "string_too_short": "length",
    "too_long": "length",
    "too_short": "length",
}


def problems_of(error: ValidationError, document: object) -> list[Problem]:
    """List what is wrong with the document that pydantic refused."""
    if error.error_count() > _MAX_ERRORS:
        return [Problem("", "too_many", f"{error.error_count()} values do not fit the contract")]
    details = error.errors(include_url=False)
    # A document from a newer contract is refused for that alone.
    details = [detail for detail in details if detail["type"] == "newer_version"][:1] or details
    located = [(_locate(detail, document), detail) for detail in details[:_MAX_PROBLEMS]]
    # Each alternative of "string | int" reports, but only the one of the value's type matters.
    entered = {
        steps[:depth]
        for steps, detail in located
        for depth in range(len(steps) + (not detail["type"].endswith("_type")))
    }
    problems = [
        _problem(steps, detail)
        for steps, detail in located
        if not (detail["type"].endswith("_type") and steps in entered)
    ]
    return list(dict.fromkeys(problems))


def _locate(detail: ErrorDetails, value: Any) -> tuple[str | int, ...]:
    """Return an error's place without the labels that pydantic adds for the options of unions."""
    steps = []
    for step in detail["loc"]:
        in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if in_list or (isinstance(value, dict) and step in value):
            steps.append(step)
            value = value[step]
    context = detail.get("ctx", {})
    absent = detail["loc"][-1:] if detail["type"] == "missing" and isinstance(value, dict) else ()
    return (*steps, *context.get("at", absent))


def _problem(steps: Sequence[str | int], detail: ErrorDetails) -> Problem:
    sort, context = detail["type"], detail.get("ctx", {})
    code = "type" if sort.endswith("_type") else _CODES.get(sort, sort)
    expected = re.sub(r"^\w+ should (be|have) ", "expected ", detail["msg"])
    if code == "missing" and isinstance(detail["input"], list):
        code, message = "length", f"got {_quote(detail['input'])}; expected more items"
    elif code == "missing":
        message = "this key is missing" + (f"; {expected}" if context else "")
    elif code == "unknown_key":
        message = "this key is not allowed"
    elif code == "rule" or context.get("at"):
        message = expected
    elif sort in ("model_type", "dict_type"):
        message = f"got {_quote(detail['input'])}; expected an object"
    else:
        message = f"got {_quote(detail['input'])}; {expected}"
    return Problem(spell_path(steps), code, message)


def _quote(value: object) -> str:
    return _clip(json.dumps(value, ensure_ascii=False, default=repr))


def _clip(text: str) -> str:
    return text if len(text) <= 80 else text[:80] + "…"
