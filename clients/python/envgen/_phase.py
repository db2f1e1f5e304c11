"""The steps of a phase, and the loop over them."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, Self, TypedDict, TypeVar, Unpack

from ._program import EnvgenError, call
from ._result import Result, result_of

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Kind(Protocol[T_co]):
    """A kind of a generated package, such as build_kind, or an UntypedKind."""

    @property
    def name(self) -> str: ...

    def decode(self, document: str, /) -> T_co: ...


@dataclass(frozen=True)
class UntypedKind:
    """A kind with no generated code, whose envelopes are dicts. A spec's only kind needs no name."""

    name: str = ""

    def decode(self, document: str, /) -> dict[str, Any]:
        """Read an envelope that envgen has validated."""
        envelope: dict[str, Any] = json.loads(document)
        return envelope


class Options(TypedDict, total=False):
    """The flags of envgen phase begin. Those without a name here go into flags, as they are typed."""

    dir: str | os.PathLike[str]
    """The worktree. The default is the current folder."""
    spec: str | os.PathLike[str]
    """The default is envgen.yaml in the current folder."""
    trace: str | os.PathLike[str]
    name: str
    writes: Sequence[str]
    """Globs in place of the kind's. With none, the agent may write nothing."""
    envelope_retries: int
    gate_retries: int
    flags: Sequence[str]


class Turn(NamedTuple):
    """What to send to the agent: the request in turn 1, and after that a correction."""

    prompt: str
    system: str
    """The snippet for the system prompt, which most contracts leave empty."""
    number: int


class Reply(NamedTuple):
    """An agent's reply, with what it spent, for the trace and the budgets."""

    text: str
    session: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0


class Phase(Generic[T]):
    """A phase that has begun. Its state is on disk, so its id and dir reopen it in any process.

    Leaving a with block aborts the phase unless it is done.
    """

    def __init__(
        self,
        kind: Kind[T],
        id: str,
        dir: str | os.PathLike[str] = ".",
        *,
        prompt: str = "",
        system: str = "",
    ) -> None:
        self.id, self.dir = id, os.path.abspath(dir)
        self.prompt, self.system = prompt, system
        self.done = False
        """Whether a step of this object has ended the phase."""
        self._kind = kind

    def turn(self, reply: str | Reply, *, number: int = 0) -> Result[T]:
        """Judge a reply. With the turn's number, a call that is repeated judges nothing twice."""
        reply = Reply(reply) if isinstance(reply, str) else reply
        if not isinstance(reply, Reply):
            raise TypeError(f"a reply is a str or a Reply, not {type(reply).__name__}")
        flags = [
            f"--turn={number}",
            f"--session={reply.session}",
            f"--input-tokens={reply.input_tokens}",
            f"--output-tokens={reply.output_tokens}",
            f"--cost={reply.cost_usd}",
        ]
        return self._step("turn", flags, reply.text)

    def abort(self, message: str = "the phase was aborted") -> Result[T]:
        """End the phase as canceled, and enforce its write boundary."""
        return self._step("abort", [f"--message={message}"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if self.done:
            return
        if error is None:
            self.abort()
            return
        try:
            # An error's text may hold secrets, and the message goes into the trace.
            self.abort(f"the caller raised {type(error).__name__}")
        except EnvgenError as failure:
            error.add_note(f"envgen could not abort the phase {self.id}: {failure}")

    def _step(self, step: str, flags: list[str], stdin: str = "") -> Result[T]:
        printed = call(["phase", step, f"--dir={self.dir}", f"--phase={self.id}", *flags], stdin)
        self.done = printed["done"]
        if printed["envelope"] is None:
            return result_of(printed, None)
        try:
            return result_of(printed, self._kind.decode(json.dumps(printed["envelope"])))
        except ValueError as error:
            raise EnvgenError(
                "the generated package refuses the envelope; "
                f"if the spec has changed, generate it again: {error}"
            ) from error


def begin(kind: Kind[T], request: str, **options: Unpack[Options]) -> Phase[T]:
    """Take a snapshot of the worktree, and return the phase with its first prompt."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {min(unknown)}; other flags go into flags")
    if any(isinstance(options.get(key), str) for key in ("writes", "flags")):
        raise TypeError("writes and flags are lists of strings")
    flags = [f"--kind={kind.name}"] if kind.name else []
    for key, value in options.items():
        if key not in ("writes", "flags"):
            text = os.fspath(value) if isinstance(value, os.PathLike) else value
            flags.append(f"--{key.replace('_', '-')}={text}")
    if "writes" in options:
        flags += [f"--writes={glob}" for glob in options["writes"]] or ["--read-only"]
    begun = call(["phase", "begin", "--request-file=-", *flags, *options.get("flags", [])], request)
    folder = options.get("dir", ".")
    return Phase(kind, begun["phase"], folder, prompt=begun["prompt"], system=begun["system"])


def run(
    kind: Kind[T], request: str, agent: Callable[[Turn], str | Reply], **options: Unpack[Options]
) -> Result[T]:
    """Send the request and then each correction to agent, until the phase is done.

    The agent must keep its conversation from one turn to the next. If it raises, the phase is
    aborted and the error goes on to the caller.
    """
    with begin(kind, request, **options) as phase:
        result = phase.turn(agent(Turn(phase.prompt, phase.system, 1)))
        while not result.done:
            result = phase.turn(agent(Turn(result.correction, phase.system, result.turns + 1)))
        return result


async def run_async(
    kind: Kind[T],
    request: str,
    agent: Callable[[Turn], Awaitable[str | Reply]],
    **options: Unpack[Options],
) -> Result[T]:
    """Do as run does, for an agent that is a coroutine function. Canceling aborts the phase."""
    # A step cannot be canceled. With one thread for all steps, an abort waits for the one under way.
    steps = ThreadPoolExecutor(max_workers=1)
    begun = steps.submit(lambda: begin(kind, request, **options))

    def leave(error: BaseException) -> None:
        if not begun.cancelled() and begun.exception() is None:
            begun.result().__exit__(type(error), error, None)

    try:
        phase = await asyncio.wrap_future(begun)
        turn = Turn(phase.prompt, phase.system, 1)
        while True:
            result = await asyncio.wrap_future(steps.submit(phase.turn, await agent(turn)))
            if result.done:
                return result
            turn = Turn(result.correction, phase.system, result.turns + 1)
    except BaseException as error:
        await asyncio.shield(asyncio.wrap_future(steps.submit(leave, error)))
        raise
    finally:
        steps.shutdown(wait=False)
