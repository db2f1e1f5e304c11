"""Thirty everyday models in pydantic 2.

With no argument this prints their JSON Schemas. With "verdicts", it reads JSON texts by model from
stdin, and prints why pydantic refuses each, or null.
"""

from __future__ import annotations

import json
import sys
from datetime import date, timedelta
from enum import IntEnum, StrEnum
from typing import Annotated, Generic, Literal, NamedTuple, NotRequired, TypeVar
from uuid import UUID

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    RootModel,
    StringConstraints,
    ValidationError,
)
from pydantic.alias_generators import to_camel
from pydantic.dataclasses import dataclass
from typing_extensions import TypedDict

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{7,40}$")]
Share = Annotated[float, Field(ge=0, le=1)]
T = TypeVar("T")


class BuildReport(BaseModel):
    """What a build phase did"""

    status: Literal["success", "fail"]
    summary: str = Field(description="What happened", min_length=1, max_length=200)
    changed_files: list[str] = Field(default_factory=list)
    commit_message: str | None = None


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Finding(BaseModel):
    path: str
    lines: tuple[PositiveInt, PositiveInt]
    severity: Severity = Severity.LOW
    comment: str


class CodeReview(BaseModel):
    approved: bool
    findings: list[Finding] = []
    confidence: Share


class Passed(BaseModel):
    ok: Literal[True]
    value: str


class Failed(BaseModel):
    ok: Literal[False]
    error: str
    retryable: bool = False


class ToolResult(BaseModel):
    call_id: str
    result: Passed | Failed


class Found(BaseModel):
    status: Literal[200]
    body: str


class Moved(BaseModel):
    status: Literal[301, 302]
    location: str


class Missing(BaseModel):
    status: Literal[404]


class Probe(BaseModel):
    response: Found | Moved | Missing = Field(discriminator="status")
    seconds: PositiveFloat


class Run(BaseModel):
    action: Literal["run"] = "run"
    argv: list[str] = Field(min_length=1)


class Edit(BaseModel):
    action: Literal["edit"] = "edit"
    path: str
    patch: str


class Finish(BaseModel):
    action: Literal["finish"] = "finish"
    answer: str


class Plan(BaseModel):
    goal: str
    steps: list[Annotated[Run | Edit | Finish, Field(discriminator="action")]]


class NextStep(BaseModel):
    thought: str
    step: Run | Edit | Finish


class FileSource(BaseModel):
    path: str
    line: int | None = None


class WebSource(BaseModel):
    url: str
    title: str = ""


class CitedAnswer(BaseModel):
    answer: str
    sources: list[FileSource | WebSource] = Field(min_length=1, max_length=5)


class Answer(BaseModel):
    answer: str


class Question(BaseModel):
    question: str
    options: list[str] = []


class AnswerOrQuestion(RootModel[Answer | Question]):
    pass


class Entities(BaseModel):
    text: str
    spans: list[tuple[int, int, Literal["person", "place", "org"]]]


class Ranking(BaseModel):
    query: str
    hits: list[tuple[str, float]]
    best: tuple[str, float] | None = None
    tags: tuple[str, ...] = ()


class Position(NamedTuple):
    path: str
    line: int
    column: int = 1


class Diagnostic(BaseModel):
    at: Position
    code: str = Field(pattern=r"^[A-Z]+[0-9]+$")
    message: str


class Coverage(BaseModel):
    total: Annotated[float, Field(ge=0, le=100)]
    by_file: dict[str, float]
    missed_lines: dict[str, list[PositiveInt]] = {}


class Translations(BaseModel):
    source: str
    by_language: dict[Annotated[str, StringConstraints(min_length=2, max_length=5)], str]


class Triage(BaseModel):
    counts: dict[Severity, NonNegativeInt]
    owners: dict[Literal["frontend", "backend"], list[str]] = {}


class Labels(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str]

    app: str
    replicas: int = 1


class Task(BaseModel):
    title: str
    done: bool = False
    subtasks: list[Task] = []


class Comparison(BaseModel):
    op: Literal["eq", "lt", "gt"]
    field: str
    value: str | float | bool


class Junction(BaseModel):
    op: Literal["and", "or"]
    terms: list[Comparison | Junction]


class Query(BaseModel):
    where: Comparison | Junction | None = Field(default=None, discriminator="op")
    limit: int = Field(default=20, gt=0, le=100)


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None


class Commit(BaseModel):
    sha: Sha
    subject: str = Field(max_length=72)
    authored_at: AwareDatetime
    parents: list[Sha] = Field(default=[], max_length=2)


class PullRequest(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    title: str
    head_branch: str
    base_branch: str = "main"
    is_draft: bool = False
    closes_issue: int | None = None


class Priority(IntEnum):
    URGENT = 0
    NORMAL = 1
    LATER = 2


class Ticket(BaseModel):
    id: int | str
    priority: Priority = Priority.NORMAL
    assignee: str | None = Field(default=None, deprecated=True)
    kind: Literal["bug", "feature"] | None = Field(default=None, alias="type")


class Usage(TypedDict):
    input_tokens: int
    output_tokens: int
    cached_tokens: NotRequired[int]


class Text(BaseModel):
    type: Literal["text"]
    text: str


class Image(BaseModel):
    type: Literal["image"]
    media_type: Literal["image/png", "image/jpeg"]
    data: str


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str | list[Annotated[Text | Image, Field(discriminator="type")]]
    usage: Usage | None = None


@dataclass
class LineItem:
    description: str
    quantity: PositiveInt
    unit_price: Annotated[float, Field(ge=0)]


class Invoice(BaseModel):
    number: str = Field(examples=["INV-1"])
    currency: str = Field(default="EUR", min_length=3, max_length=3)
    items: list[LineItem] = Field(min_length=1)
    discount_percent: int = Field(default=0, ge=0, le=100, multiple_of=5)


class Retry(BaseModel):
    attempts: int = 3
    backoff: float = 1.5


class JobConfig(BaseModel):
    name: str
    retry: Retry = Retry()
    env: dict[str, str | int | bool] = {}
    timeout: PositiveInt | Literal["never"] = "never"


class TestRun(BuildReport):
    passed: NonNegativeInt
    failures: dict[str, Finding] = {}
    shards: list[list[str]] = []


class Classification(BaseModel):
    label: Literal["spam", "ham"]
    scores: dict[str, Share]
    reasoning: str | None = Field(description="Why, in a sentence")


class Address(BaseModel):
    street: str
    city: str
    postcode: str | None = Field(default=None, pattern=r"^[0-9]{5}(-[0-9]{4})?$")


class Person(BaseModel):
    name: str
    age: int | None = Field(default=None, ge=0, lt=150)
    address: Address | str | None = None


class Graph(BaseModel):
    nodes: dict[str, Person]
    edges: list[tuple[str, str, Share]]


class Booking(BaseModel):
    id: UUID
    day: date
    length: timedelta
    link: HttpUrl | None = None


class Blame(BaseModel):
    path: str
    author_by_line: dict[int, str]


class Environment(BaseModel):
    image: str
    variables: dict[Annotated[str, StringConstraints(pattern=r"^[A-Z_]+$")], str]


MODELS: dict[str, type[BaseModel]] = {
    "answer_or_question": AnswerOrQuestion,
    "blame": Blame,
    "booking": Booking,
    "build_report": BuildReport,
    "cited_answer": CitedAnswer,
    "classification": Classification,
    "code_review": CodeReview,
    "commit_page": Page[Commit],
    "coverage": Coverage,
    "diagnostic": Diagnostic,
    "entities": Entities,
    "environment": Environment,
    "graph": Graph,
    "invoice": Invoice,
    "job_config": JobConfig,
    "labels": Labels,
    "message": Message,
    "next_step": NextStep,
    "person": Person,
    "plan": Plan,
    "probe": Probe,
    "pull_request": PullRequest,
    "query": Query,
    "ranking": Ranking,
    "task": Task,
    "test_run": TestRun,
    "ticket": Ticket,
    "tool_result": ToolResult,
    "translations": Translations,
    "triage": Triage,
}


def plain_number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def refusal(model: type[BaseModel], text: str) -> str | None:
    # Strict mode keeps pydantic from converting what its schema refuses, such as "1" to 1. It also
    # refuses 3.0 as an int, which the schema and the default mode take, so that is written as 3.
    text = json.dumps(json.loads(text, parse_float=plain_number))
    try:
        model.model_validate_json(text, strict=True)
    except ValidationError as error:
        return " ".join(sorted({problem["type"] for problem in error.errors()}))
    return None


if "verdicts" in sys.argv:
    texts = json.load(sys.stdin)
    json.dump({name: [refusal(MODELS[name], t) for t in texts[name]] for name in texts}, sys.stdout)
else:
    json.dump({name: model.model_json_schema() for name, model in MODELS.items()}, sys.stdout)
