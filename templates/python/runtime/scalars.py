"""Annotations that give strings, numbers and constants the contract's constraints."""

import calendar
import json
import re
from fractions import Fraction
from typing import Annotated, Any, TypeAlias

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, SchemaValidator, core_schema

from .refusal import problem
from .values import fingerprint

INT_MIN, INT_MAX = -(2**63), 2**63 - 1


class Constraint:
    """An annotation that validates its type, and says how in the model's JSON Schema."""

    def __init__(self, schema: CoreSchema, **keywords: object) -> None:
        self._schema = schema
        self._keywords = {key: value for key, value in keywords.items() if value is not None}

    def __get_pydantic_core_schema__(self, _type: Any, _handler: GetCoreSchemaHandler) -> Any:
        return dict(self._schema)

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: GetJsonSchemaHandler) -> Any:
        return dict(self._keywords)


class Pattern:
    """A regular expression as the spec has it, and spelled for pydantic if that differs."""

    def __init__(self, source: str, spelled: str | None = None, *, large: bool = False) -> None:
        self.source = source
        # pydantic's own engine takes linear time, but refuses an expression that compiles large.
        expression = source if spelled is None else spelled
        self.schema = core_schema.str_schema(
            pattern=re.compile(expression, re.ASCII) if large else expression, strict=True
        )
        self._validator = SchemaValidator(self.schema)

    def matches(self, value: object) -> bool:
        """Report whether the value is a string with a match anywhere in it."""
        return self._validator.isinstance_python(value)


def _matching(schema: CoreSchema, pattern: Pattern | None) -> CoreSchema:
    if pattern is None:
        return schema
    message = f"expected a string that matches {pattern.source}"
    check = core_schema.custom_error_schema(pattern.schema, "pattern", custom_error_message=message)
    return core_schema.chain_schema([schema, check])


class Text(Constraint):
    """A string. Its length counts code points."""

    def __init__(
        self, *, min: int | None = None, max: int | None = None, pattern: Pattern | None = None
    ) -> None:
        schema = core_schema.str_schema(min_length=min, max_length=max, strict=True)
        super().__init__(
            _matching(schema, pattern),
            type="string",
            minLength=min,
            maxLength=max,
            pattern=pattern and pattern.source,
        )


class OpenEnum(Constraint):
    """Any string. The model's JSON Schema is shown to agents, so it has only the listed members."""

    def __init__(self, *members: str) -> None:
        super().__init__(core_schema.str_schema(strict=True), type="string", enum=list(members))


class Int(Constraint):
    """A whole number of 64 bits."""

    def __init__(
        self, *, min: int | None = None, max: int | None = None, multiple_of: int | None = None
    ) -> None:
        schema = core_schema.int_schema(
            ge=INT_MIN if min is None else min,
            le=INT_MAX if max is None else max,
            multiple_of=multiple_of,
            strict=True,
        )
        super().__init__(schema, type="integer", minimum=min, maximum=max, multipleOf=multiple_of)


Int64: TypeAlias = Annotated[int, Int()]


class Number(Constraint):
    """A finite number. Its step is text, because in binary 0.3 is no multiple of 0.1."""

    def __init__(
        self,
        *,
        min: float | None = None,
        max: float | None = None,
        above: float | None = None,
        below: float | None = None,
        multiple_of: str | None = None,
    ) -> None:
        schema: CoreSchema = core_schema.float_schema(
            ge=min, le=max, gt=above, lt=below, allow_inf_nan=False, strict=True
        )
        if multiple_of is not None:
            step = Fraction(multiple_of)

            def check(value: float) -> float:
                if Fraction(repr(value)) % step:
                    raise problem("multiple", f"expected a multiple of {multiple_of}")
                return value

            schema = core_schema.no_info_after_validator_function(check, schema)
        super().__init__(
            schema,
            type="number",
            minimum=min,
            maximum=max,
            exclusiveMinimum=above,
            exclusiveMaximum=below,
            multipleOf=multiple_of and json.loads(multiple_of),
        )


class Const(Constraint):
    """One of some JSON values. A Literal would take true for 1, and cannot hold a list."""

    def __init__(self, *values: object) -> None:
        texts = {fingerprint(value): json.dumps(value, ensure_ascii=False) for value in values}

        def check(value: object) -> object:
            text = texts.get(fingerprint(value))
            if text is None:
                raise problem("const", "expected " + " or ".join(texts.values()))
            return json.loads(text)

        super().__init__(core_schema.no_info_plain_validator_function(check), enum=list(values))


_TIMESTAMP = re.compile(
    r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)[Tt](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?"
    r"(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)",
    re.ASCII,
)


class Timestamp(Constraint):
    """A time in RFC 3339. It stays text, as a datetime has neither nanoseconds nor a year 0."""

    def __init__(self, *, pattern: Pattern | None = None) -> None:
        def check(text: str) -> str:
            if match := _TIMESTAMP.fullmatch(text):
                year, month, day = map(int, match.groups())
                if 1 <= day <= calendar.monthrange(year, month)[1]:
                    return text
            raise problem("timestamp", "expected a timestamp such as 2026-01-02T15:04:05Z")

        text = _matching(core_schema.str_schema(strict=True), pattern)
        super().__init__(
            core_schema.no_info_after_validator_function(check, text),
            type="string",
            format="date-time",
            pattern=pattern and pattern.source,
        )


_VERSION = re.compile(
    r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(?:0|[1-9]\d*)(?:[-+][0-9A-Za-z.+-]+)?", re.ASCII
)


class OldestRead(str):
    """The context of a validation: stamps below this series, such as 2 or 0.4, need a migration."""


def _order(*numbers: str) -> list[tuple[int, str]]:
    """Order numbers as text, which has no limit on its digits."""
    return [(len(number), number) for number in numbers]


class Version(Constraint):
    """The contract's stamp. A higher major than the reader's is refused."""

    def __init__(self, reader: str) -> None:
        known = reader.partition(".")[0]

        def check(text: str, info: core_schema.ValidationInfo) -> str:
            match = _VERSION.fullmatch(text)
            if match is None:
                raise problem("version", f"expected a version such as {reader}")
            if _order(match[1]) > _order(known):
                raise problem("newer_version", f"its major is higher than this reader's {reader}")
            oldest = info.context.split(".") if isinstance(info.context, OldestRead) else []
            if _order(*match.groups()) < _order(*oldest):
                raise problem("version", f"expected {reader}; envgen migrate upgrades an envelope")
            return text

        text = core_schema.str_schema(strict=True)
        schema = core_schema.with_info_after_validator_function(check, text)
        super().__init__(schema, type="string", examples=[reader])
