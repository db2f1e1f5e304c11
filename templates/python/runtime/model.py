"""The base classes of the generated models."""

import math
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
)

T = TypeVar("T")


class _NotNull:
    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        nullable: Any = handler(source)
        return nullable["schema"]


OrAbsent: TypeAlias = Annotated[T | None, _NotNull()]
"""The type of a field that reads as None when it is absent, and that a document cannot make null."""


class Model(BaseModel):
    """An object of the contract. It converts nothing, and is written with the wire's keys."""

    model_config = ConfigDict(
        strict=True,
        allow_inf_nan=False,
        serialize_by_alias=True,
        protected_namespaces=(),
        cache_strings="keys",
    )

    # The fields that may be absent, each with whether it may also be null.
    _optional: ClassVar[dict[str, bool]] = {}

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
                if value is not None or self._optional.get(name, True):
                    alias = fields[name].validation_alias if name in fields else None
                    document[name if alias is None else alias] = value
            super().__init__(**document)

        # Without this flag, pydantic would send every document through __init__ too.
        __init__.__pydantic_base_init__ = True

        def model_dump_json(self, **options: Any) -> str:
            """Write the document. Raise ValidationError if a change has made the model invalid."""
            type(self).model_validate(self.model_dump(warnings=False))
            return super().model_dump_json(**options)


def _hide_absent_defaults(schema: dict[str, Any], model: Any) -> None:
    """Keep the JSON Schema from saying that an absent field reads as null."""
    for name in model._optional:
        alias = model.model_fields[name].serialization_alias
        schema["properties"].get(name if alias is None else alias, {}).pop("default", None)


class ModelWithOptionalFields(Model):
    """An object with fields that may be absent. They read as None, and are not written."""

    model_config = ConfigDict(json_schema_extra=_hide_absent_defaults)

    # With a return type, pydantic would put that type in place of the model's JSON Schema.
    @model_serializer(mode="wrap")
    def _leave_out_absent_fields(  # type: ignore[no-untyped-def]
        self, write: SerializerFunctionWrapHandler, info: SerializationInfo
    ):
        document = write(self)
        for name, nullable in self._optional.items():
            is_null = nullable and name in self.model_fields_set
            if getattr(self, name) is None and not is_null:
                alias = type(self).model_fields[name].serialization_alias
                document.pop(name if alias is None or info.by_alias is False else alias, None)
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
