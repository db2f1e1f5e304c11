"""Runs envgen's correction loop round an agent of your own.

The envgen program keeps a phase's state and gives every verdict. This package only calls it.
"""

from ._phase import Kind, Options, Phase, Reply, Turn, UntypedKind, begin, run, run_async
from ._program import EnvgenError, program
from ._result import Check, Gate, Note, Result, Violation, WorktreeWarning

__all__ = [
    "Check",
    "EnvgenError",
    "Gate",
    "Kind",
    "Note",
    "Options",
    "Phase",
    "Reply",
    "Result",
    "Turn",
    "UntypedKind",
    "Violation",
    "WorktreeWarning",
    "begin",
    "program",
    "run",
    "run_async",
]
