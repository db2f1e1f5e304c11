"""Annotations for lists, tuples, the keys of maps, and the keys beside an object's fields."""

import re
from collections.abc import Hashable
from typing import Any, Unpack, get_args, get_origin

from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema, core_schema

from .model import AS_IT_IS, key_of
from .refusal import problem
from .scalars import INT_MAX, INT_MIN, Constraint
from .values import fingerprint


def _refuse_repeats(items: object) -> object:
    if isinstance(items, list | tuple):
        first: dict[Hashable, int] = {}
        for index, item in enumerate(items):
            earlier = first.setdefault(fingerprint(item), index)
            if earlier != index:
                message = f"this is the same as item {earlier}; expected every item to differ"
                raise problem("unique", message, at=(index,))
    return items


class Items:
    """A list with a bounded length, or whose items must differ as they were written."""

    def __init__(self, *, min: int = 0, max: int | None = None, unique: bool = False) -> None:
        self._min, self._max, self._unique = min, max, unique

    def _sequence(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        items = handler.generate_schema(get_args(source)[0])
        return core_schema.list_schema(
            items, min_length=self._min or None, max_length=self._max, strict=True
        )

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        schema = self._sequence(source, handler)
        if self._unique:
            return core_schema.no_info_before_validator_function(_refuse_repeats, schema)
        return schema

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return handler(schema) | ({"uniqueItems": True} if self._unique else {})


class Tuple(Items):
    """A tuple, read from a list. With optional items, its type is a union of one for each length."""

    def _sequence(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        variants = [source] if get_origin(source) is tuple else get_args(source)
        by_length: dict[int, CoreSchema] = {}
        for variant in variants:
            items = list(get_args(variant))
            rest = _unpacked(items[-1]) if items else []
            items = items[: len(items) - len(rest)]
            by_length[len(items)] = core_schema.tuple_schema(
                [handler.generate_schema(item) for item in items + rest],
                variadic_item_index=len(items) if rest else None,
                min_length=self._min if rest else None,
                max_length=self._max if rest else None,
                strict=False,
            )
        shortest, longest = min(by_length), max(by_length)
        if shortest == longest:
            return by_length[longest]

        def choose(value: object) -> str:
            count = len(value) if isinstance(value, list | tuple) else shortest
            return f"<{min(max(count, shortest), longest)} items>"

        choices = {f"<{count} items>": schema for count, schema in by_length.items()}
        return core_schema.tagged_union_schema(choices, choose, serialization=AS_IT_IS)


def _unpacked(item: Any) -> list[Any]:
    """Return [T] for *tuple[T, ...], in either form that Python gives it, and otherwise nothing."""
    if get_origin(item) is Unpack:
        return [get_args(get_args(item)[0])[0]]
    return [get_args(item)[0]] if getattr(item, "__unpacked__", False) else []


_DIGITS = "^(0|-?[1-9][0-9]{0,18})$"


class IntKey(Constraint):
    """The key of a map that is a whole number, which JSON writes as a string of plain digits."""

    def __init__(self, *, min: int = INT_MIN, max: int = INT_MAX) -> None:
        def read(key: object) -> object:
            return int(key) if isinstance(key, str) and re.fullmatch(_DIGITS, key) else key

        number = core_schema.int_schema(ge=min, le=max, strict=True)
        schema = core_schema.no_info_before_validator_function(read, number)
        super().__init__(schema, type="string", pattern=_DIGITS)


class FurtherKeys:
    """Drops or refuses the keys that are neither fields nor of the type of the further keys."""

    def __init__(self, key_type: Any, *, reject: bool) -> None:
        self._fits = TypeAdapter(key_type).validator.isinstance_python
        self._reject = reject

    def sort(self, model: type[BaseModel], document: object) -> object:
        """Return the document without the keys that the model does not keep."""
        if not isinstance(document, dict):
            return document
        fields = {key_of(name, field) for name, field in model.model_fields.items()}
        kept = {}
        for key, value in document.items():
            if key in fields or self._fits(key):
                kept[key] = value
            elif self._reject:
                raise problem("unknown_key", "this key is not allowed", at=(key,))
        return kept
