"""What a step of a phase prints."""

from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

T_co = TypeVar("T_co", covariant=True)


class Note(NamedTuple):
    """A problem of a reply, or a repair that was made to it. The code is stable."""

    path: str
    code: str
    message: str


class Check(NamedTuple):
    """One thing that a gate looked at. A warning is ok, and worth a person's look."""

    item: str
    ok: bool
    note: str
    warning: bool


class Gate(NamedTuple):
    """The outcome of one gate."""

    gate: str
    passed: bool
    checks: list[Check]


class Violation(NamedTuple):
    """A change outside the write boundary. If it was reverted, kept is where its copy is."""

    path: str
    reverted: bool
    note: str
    kept: str


class WorktreeWarning(NamedTuple):
    """Something in the worktree that fails nothing, and that a person should know of."""

    path: str
    note: str
    kept: str


@dataclass(frozen=True)
class Result(Generic[T_co]):
    """The verdict on a turn, and once done is set, on the phase."""

    ok: bool
    """Whether the agent claimed success and the gates confirmed it."""
    done: bool
    reason: str
    """Why the phase ended, such as passed or gates_failed. It is empty while the phase goes on."""
    message: str
    correction: str
    """What to send to the agent next, unless the phase is done."""
    envelope: T_co | None
    """The reply's valid envelope. Unless ok is set, it is only a claim."""
    claims_success: bool
    turns: int
    problems: list[Note]
    repairs: list[Note]
    gates: list[Gate]
    boundary: list[Violation]
    warnings: list[WorktreeWarning]
    json: dict[str, Any] = field(repr=False)
    """All that the command printed."""

    def __bool__(self) -> bool:
        return self.ok


def result_of(printed: dict[str, Any], envelope: T_co | None) -> Result[T_co]:
    """Give types to the JSON of phase turn or phase abort."""

    def notes(key: str) -> list[Note]:
        return [Note(note["path"], note["code"], note["message"]) for note in printed[key]]

    def checks(gate: dict[str, Any]) -> list[Check]:
        return [
            Check(check["item"], check["ok"], check["note"], check.get("warning", False))
            for check in gate["checks"] or []
        ]

    return Result(
        ok=printed["ok"],
        done=printed["done"],
        reason=printed["reason"],
        message=printed["message"],
        correction=printed["correction"],
        envelope=envelope,
        claims_success=printed["claims_success"],
        turns=printed["turns"],
        problems=notes("problems"),
        repairs=notes("repairs"),
        gates=[Gate(gate["gate"], gate["passed"], checks(gate)) for gate in printed["gates"]],
        boundary=[
            Violation(v["path"], v["reverted"], v["note"], v.get("kept", ""))
            for v in printed["boundary"]
        ],
        warnings=[
            WorktreeWarning(w["path"], w["note"], w.get("kept", "")) for w in printed["warnings"]
        ],
        json=printed,
    )
