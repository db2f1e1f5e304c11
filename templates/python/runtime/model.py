"""The base classes of the generated models."""

import math
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
)
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

T = TypeVar("T")

AS_IT_IS = core_schema.simple_ser_schema("any")
"""Writes a value by its own type. Left to guess in int | bool, pydantic may write True as 1."""


class _NotNull:
    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        nullable: Any = handler(source)
        return nullable["schema"]


def _is_absent(value: object) -> bool:
    return value is None


def _hide_default(schema: dict[str, Any]) -> None:
    schema.pop("default", None)


OrAbsent: TypeAlias = Annotated[
    T | None, _NotNull(), Field(exclude_if=_is_absent, json_schema_extra=_hide_default)
]
"""The type of a field that reads as None when it is absent, and that a document cannot make null."""


def key_of(name: str, field: FieldInfo) -> str:
    """Return a field's key on the wire."""
    return name if field.serialization_alias is None else field.serialization_alias


class Model(BaseModel):
    """An object of the contract. It converts nothing, and is written with the wire's keys."""

    model_config = ConfigDict(
        strict=True,
        allow_inf_nan=False,
        serialize_by_alias=True,
        protected_namespaces=(),
        cache_strings="keys",
    )

    def _count_keys(self) -> int:
        """Count the keys that were read into this object and the objects in it."""
        return len(self.__pydantic_fields_set__)

    # Type checkers keep the signatures that pydantic gives these two methods.
    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            """Take fields by their Python names. None leaves out a field that cannot be null."""
            fields = type(self).model_fields
            document = {}
            for name, value in values.items():
                if name not in fields:
                    document[name] = value
                elif value is not None or fields[name].exclude_if is not _is_absent:
                    document[key_of(name, fields[name])] = value
            super().__init__(**document)

        # Without this flag, pydantic would send every document through __init__ too.
        __init__.__pydantic_base_init__ = True

        def model_dump_json(self, **options: Any) -> str:
            """Write the document. Raise ValidationError if a change has made the model invalid."""
            type(self).model_validate(self.model_dump(warnings=False))
            return super().model_dump_json(**options)


class ModelWithNullOrAbsent(Model):
    """An object with fields that may be null or absent. Only model_fields_set tells which."""

    _null_or_absent: ClassVar[tuple[str, ...]]

    # With a return type, pydantic would put that type in place of the model's JSON Schema.
    @model_serializer(mode="wrap")
    def _leave_out_absent_fields(  # type: ignore[no-untyped-def]
        self, write: SerializerFunctionWrapHandler, info: SerializationInfo
    ):
        document = write(self)
        # A caller's union offers its value to each of its options, so self may be something else.
        for name in getattr(self, "_null_or_absent", ()):
            if name not in self.model_fields_set:
                key = key_of(name, type(self).model_fields[name])
                document.pop(name if info.by_alias is False else key, None)
        return document


fields_set = attrgetter("__pydantic_fields_set__")


def count_keys(value: Any) -> int:
    """Count the keys of all the objects in a value. Raise ValueError at NaN or an infinity."""
    sort = type(value)
    if sort is dict:
        count, value = len(value), value.values()
    elif sort is list or sort is tuple:
        count = 0
    elif sort is float and not math.isfinite(value):
        raise ValueError("JSON has no such number")
    else:
        return value._count_keys() if isinstance(value, Model) else 0
    for item in value:
        if type(item) is not str and type(item) is not int:
            count += count_keys(item)
    return count
