"""Annotations for alternatives such as string | int, and for the members of a union."""

import json
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import PydanticCustomError, ValidationError, core_schema

from .model import AS_IT_IS, key_of
from .refusal import problem
from .values import fingerprint

_Member = type[BaseModel]
_Verdict = BaseModel | ValidationError | PydanticCustomError

# Verdicts by the identity of the union and of the object, which is kept alive beside its verdict.
# Without them, nested unions whose members look alike would take time exponential in their depth.
_verdicts: ContextVar[dict[tuple[int, int], tuple[object, _Verdict]]] = ContextVar("verdicts")

_UNDECIDED = "<members>"


def _label(member: _Member) -> str:
    return f"<{member.__name__}>"


class Either:
    """Alternatives that differ in their JSON type."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return {**handler(source), "serialization": AS_IT_IS}


class Members:
    """The members of a union, each with the value of its tag if the union has one.

    The tag alone chooses the member. Without it, those members are tried whose required keys are
    all there. Exactly one must be valid, or with first_match the first valid one is taken.
    """

    def __init__(
        self, members: dict[_Member, object], *, tag: str | None = None, first_match: bool = False
    ) -> None:
        self._members, self._tag, self._first_match = members, tag, first_match
        self._tagged = {fingerprint(value): _label(member) for member, value in members.items()}

    def __get_pydantic_core_schema__(self, _type: Any, handler: GetCoreSchemaHandler) -> Any:
        choices = {_label(member): handler.generate_schema(member) for member in self._members}
        choices[_UNDECIDED] = core_schema.with_info_plain_validator_function(self._decide)
        return core_schema.tagged_union_schema(choices, self._choose, serialization=AS_IT_IS)

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        # The validator of a union's rules is wrapped round the union's own schema.
        choices = schema.get("schema", schema)["choices"]
        return {"anyOf": [handler(choices[_label(member)]) for member in self._members]}

    @cached_property
    def _keys(self) -> dict[_Member, tuple[set[str], set[str]]]:
        """Each member's required keys, and all of its keys."""
        keys = {}
        for member in self._members:
            fields = {key_of(name, field): field for name, field in member.model_fields.items()}
            keys[member] = {key for key in fields if fields[key].is_required()}, set(fields)
        return keys

    def _candidates(self, document: dict[str, object]) -> list[_Member]:
        return [m for m, (required, _) in self._keys.items() if required <= document.keys()]

    def _choose(self, value: object) -> str:
        if not isinstance(value, dict):
            return next((_label(m) for m in self._members if isinstance(value, m)), _UNDECIDED)
        if self._tag in value:
            return self._tagged.get(fingerprint(value[self._tag]), _UNDECIDED)
        candidates = self._candidates(value)
        return _label(candidates[0]) if len(candidates) == 1 else _UNDECIDED

    def _decide(self, value: object, info: core_schema.ValidationInfo) -> BaseModel:
        """Read a value that does not plainly belong to one member, or say why it has none."""
        if not isinstance(value, dict):
            raise problem("type", "expected an object")
        untagged = [m for m, (required, _) in self._keys.items() if self._tag not in required]
        if self._tag is not None and (self._tag in value or not untagged):
            tags = " or ".join(json.dumps(tag) for tag in self._members.values())
            code = "enum" if self._tag in value else "missing"
            raise problem(code, f"expected {tags}", at=(self._tag,))
        # With no candidate, the problems are those of the member that has the most of the keys.
        nearest = max(untagged, key=lambda m: len(self._keys[m][1] & value.keys()))
        verdicts = _verdicts.get({})
        identity = id(self), id(value)
        if identity not in verdicts:
            token = _verdicts.set(verdicts)
            try:
                members = self._candidates(value) or [nearest]
                verdicts[identity] = value, self._try(members, value, info.context)
            finally:
                _verdicts.reset(token)
        verdict = verdicts[identity][1]
        if isinstance(verdict, Exception):
            raise verdict
        return verdict

    def _try(self, members: list[_Member], document: object, context: object) -> _Verdict:
        valid, refusals = [], []
        for member in members:
            try:
                valid.append(member.model_validate(document, context=context))
            except ValidationError as refusal:
                refusals.append(refusal)
            if valid and self._first_match:
                break
        if len(valid) > 1:
            names = " and ".join(type(model).__name__ for model in valid)
            return problem("ambiguous", f"this fits {names}; expected it to fit only one")
        return valid[0] if valid else min(refusals, key=ValidationError.error_count)
