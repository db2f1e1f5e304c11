"""One kind of envelope: its prompt, its schema, and the two ways to read it."""

import json
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator, core_schema

from . import program
from .reading import MAX_BYTES, Unreadable, is_plain_json, read_document
from .refusal import Problem, Refusal, problems_of
from .scalars import OldestRead

T = TypeVar("T")

_MAX_LISTED = 20
# This search takes a fraction of the time that re or bytes.find would.
_space_before_colon = SchemaValidator(
    core_schema.str_schema(pattern="[ \t\r\n]:")
).isinstance_python


class Kind(Generic[T]):
    """One kind of envelope, read into values of type T."""

    def __init__(
        self,
        model: Any,
        *,
        name: str,
        spec: Path,
        count_keys: Callable[[T], int] | None,
        claims_success: Callable[[T], bool],
        prompt: str,
        system_prompt: str = "",
        oldest_read: str = "",
    ) -> None:
        self.name = name
        self.spec = spec
        """The package's copy of the spec."""
        self.prompt = prompt
        """What to add to a request, so that the agent ends its reply with the envelope."""
        self.system_prompt = system_prompt
        self.claims_success = claims_success
        """Reports whether an envelope passes the contract's self_report test."""
        validator = TypeAdapter(model).validator
        self._validate_json: Callable[[bytes], T] = validator.validate_json
        self._validate_python: Callable[[object], T] = validator.validate_python
        if oldest_read:
            self._validate_json = partial(validator.validate_json, context=OldestRead(oldest_read))
            self._validate_python = partial(
                validator.validate_python, context=OldestRead(oldest_read)
            )
        self._oldest_read = oldest_read
        self._count_keys = count_keys

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The kind's JSON Schema, in draft 2020-12."""
        file = self.spec.parent / "schema" / f"{self.name}.schema.json"
        schema: dict[str, Any] = json.loads(file.read_bytes())
        return schema

    def decode(self, document: str | bytes) -> T:
        """Read one JSON document exactly as the schema says, or raise Refusal."""
        if isinstance(document, str):
            document = document.encode("utf-8", "surrogatepass")
        # pydantic's reader is fast, but it takes a key that comes twice, and NaN under a key that
        # the model ignores. Where no space precedes a colon, each key ends in the two bytes ":. So
        # if the model took as many keys as the text has of those, none was repeated or ignored.
        if self._count_keys and len(document) <= MAX_BYTES:
            try:
                envelope = self._validate_json(document)
                counts_agree = self._count_keys(envelope) == document.count(b'":')
                if (counts_agree and not _space_before_colon(document)) or is_plain_json(document):
                    return envelope
            except ValueError:
                pass  # The exact reader decides. It takes 3.0 as an int, for example.
        try:
            return self._validate(read_document(document))
        except Unreadable as unreadable:
            raise self._refusal([unreadable.problem]) from None

    def parse(self, reply: str | bytes, *, repair: bool = True, cut_short: bool = False) -> T:
        """Read the envelope out of an agent's reply with the envgen program, or raise Refusal.

        Set cut_short if the turn ended early, since its last object may then be a draft.
        """
        arguments = ["parse", "--json", f"--spec={self.spec}", f"--kind={self.name}"]
        # The copy of the spec has no releases beside it, which would say what stamps are outdated.
        arguments += [f"--oldest-read={self._oldest_read}"] if self._oldest_read else []
        arguments += [] if repair else ["--no-repair"]
        arguments += ["--cut-short"] if cut_short else []
        text = reply.encode("utf-8", "surrogatepass") if isinstance(reply, str) else reply
        result = program.run(arguments, text)
        if not result["ok"]:
            problems = [Problem(p["path"], p["code"], p["message"]) for p in result["problems"]]
            raise Refusal(self.name, problems, result["correction"])
        return self._validate(result["envelope"])

    def _validate(self, document: object) -> T:
        try:
            return self._validate_python(document)
        except ValidationError as error:
            raise self._refusal(problems_of(error, document)) from None

    def _refusal(self, problems: list[Problem]) -> Refusal:
        lines = [f"The {self.name} envelope does not fit the contract."]
        lines += [f"- {problem}" for problem in problems[:_MAX_LISTED]]
        if len(problems) > _MAX_LISTED:
            lines.append("- and more. Check every item and key against the shape below.")
        lines += ["", "Do not redo the work. Send the whole envelope again.", self.prompt]
        return Refusal(self.name, problems, "\n".join(lines))
