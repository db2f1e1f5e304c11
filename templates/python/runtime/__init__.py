"""What the generated models are built from. Programs need only Kind, Problem and Refusal."""

from .containers import FurtherKeys, IntKey, Items, Tuple
from .kind import Kind
from .model import Model, ModelWithNullOrAbsent, OrAbsent, count_keys, fields_set
from .program import ProgramError
from .refusal import Problem, Refusal, all_of, broken_rule
from .scalars import (
    Const,
    Int,
    Int64,
    Number,
    OpenEnum,
    Pattern,
    Text,
    Timestamp,
    Version,
)
from .unions import Either, Members
from .values import (
    entries_of,
    is_a,
    is_empty,
    is_number,
    is_one_of,
    is_unlisted,
    items_of,
    length,
)

__all__ = [
    "Const",
    "Either",
    "FurtherKeys",
    "Int",
    "Int64",
    "IntKey",
    "Items",
    "Kind",
    "Members",
    "Model",
    "ModelWithNullOrAbsent",
    "Number",
    "OpenEnum",
    "OrAbsent",
    "Pattern",
    "Problem",
    "ProgramError",
    "Refusal",
    "Text",
    "Timestamp",
    "Tuple",
    "Version",
    "all_of",
    "broken_rule",
    "count_keys",
    "entries_of",
    "fields_set",
    "is_a",
    "is_empty",
    "is_number",
    "is_one_of",
    "is_unlisted",
    "items_of",
    "length",
]
