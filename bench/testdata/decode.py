"""Times decode_* against plain pydantic models of the same fields, in turns, for some rounds."""

import gc
import sys
import time
import timeit
from pathlib import Path
from statistics import median
from typing import Any, Literal

import phases
import workflow
from pydantic import BaseModel, create_model


class Base(BaseModel):
    status: Literal["success", "fail"]
    summary: str
    artifacts: list[str] = []
    notes_for_next_agent: str = ""


class Build(Base):
    changed_files: list[str] = []
    commit_message: str = ""


class Finding(BaseModel):
    requirement: str
    met: bool
    evidence: str = ""


class Review(Base):
    approved: bool
    findings: list[Finding] = []
    blocking: list[str] = []


def plain(**fields: Any) -> Any:
    return create_model("Plain", **fields)


Turn = plain(
    skill=str,
    state=workflow.State,
    summary=str,
    unit=plain(type=workflow.TurnUnitType, id=str | None, issue=int | None, branch=str | None),
    phase=plain(current=str | None, total=int | None, completed=int | None),
    pr=plain(
        number=int | None,
        url=str | None,
        head_sha=str | None,
        state=workflow.TurnPRState,
        merge_ready=bool | None,
        ci=workflow.TurnPRCI | None,
    ),
    gates=plain(
        verification=workflow.TurnGatesVerification | None,
        review_pending=bool | None,
        audit_pending=bool | None,
    ),
    findings=plain(
        fix_now=list[plain(ref=str, title=str, file=str | None)],
        issues_filed=list[int],
        untriaged=int,
        decisions_recorded=int,
    ),
    blockers=list[
        plain(kind=workflow.BlockerKind, scope=workflow.BlockerScope, id=str, detail=str)
    ],
    dependencies=plain(unmet=list[str], build_order=list[str]),
    recommendations=plain(product_audit=bool, reason=str | None),
    needs_input=plain(question=str, options=list[str]) | None,
    next=plain(recommended=str, alternatives=list[str], tier=workflow.TurnNextTier),
    detail=Any,
)


def seconds(read: Any, data: bytes, runs: int) -> float:
    timer = timeit.Timer("read(data)", "gc.enable()", time.process_time, locals() | {"gc": gc})
    return timer.timeit(runs) / runs


def document(name: str) -> bytes:
    return Path(f"{name}.json").read_bytes()


def with_member(member: bytes, data: bytes) -> bytes:
    return b"{" + member + b", " + data.lstrip()[1:]


for name, model, decode, data in [
    ("build", Build, phases.decode_build, document("build")),
    ("workflow", Turn, workflow.decode_turn, document("workflow")),
    ("review", Review, phases.decode_review, document("review")),
    ("ignored_key", Build, phases.decode_build, with_member(b'"mood": 1', document("build"))),
    # An escaped colon is one of the things that send a document to the exact reader.
    ("exact_reader", Build, phases.decode_build, with_member(b'"\\u003a": 1', document("build"))),
]:
    readers = {"plain pydantic model": model.model_validate_json, "envgen, validating": decode}
    assert model.model_validate_json(data).model_dump() == decode(data).model_dump()
    runs = int(0.05 / seconds(decode, data, 20)) + 1
    rounds = [[seconds(r, data, runs) for r in readers.values()] for _ in range(int(sys.argv[1]))]
    print(f"\n| BenchmarkPython/{name} | time | ratio |\n|---|--:|--:|")
    for i, reader in enumerate(readers):
        took, ratio = median(r[i] for r in rounds), median(r[i] / r[0] for r in rounds)
        print(f"| {reader} | {took * 1e6:.1f}µs | {ratio:.2f} |")
