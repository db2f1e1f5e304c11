// A user's program. It must pass tsc --strict, and then run.
import { contractVersion, extractLastJsonBlock, isReadableVersion, isRunHalt, isState, isTerminal, kinds } from "@acme/workflow";
import { parseTurn, stateInfo, stateTerminalValues, stateValues, turnKind, validateTurn } from "@acme/workflow";
import type { Problem, Result, State, Turn } from "@acme/workflow";
import { decodeOdd, isBusy, isOddBusy, parseOdd, validateOdd } from "odd";
import type { Result as OddResult } from "odd";
import * as odd from "odd";

function same(got: unknown, want: unknown): void {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

function problems(result: Result<unknown>): string[] {
  return result.ok ? [] : result.errors.map((p: Problem) => `${p.path} ${p.code}`);
}

const example: Turn = JSON.parse(turnKind.example.replace(/"<[^"]*>"/g, '"text"'));
const reply = "Stopped.\n```json\n" + JSON.stringify({ ...example, state: "halt", needs_input: null }) + "\n```";
const result = parseTurn(reply);
// @ts-expect-error There is no envelope until ok has been checked.
void result.envelope;
if (!result.ok) throw new Error(turnKind.correction(result));
const state: State = result.envelope.state;
// @ts-expect-error The field may be null.
void (() => result.envelope.pr.url.length);
// @ts-expect-error There is no such state.
void (state === "PAUSED");
if (isTerminal(state)) state satisfies "NEEDS_INPUT" | "FAILED" | "HALT" | "MERGE_READY";

same([state, result.repairs.map((r) => r.code)], ["HALT", ["letter_case"]]);
same([isTerminal(state), isTerminal("OK"), isState("OK"), isState("toString")], [true, false, true, false]);
same([isRunHalt(result.envelope), isRunHalt({ ...example, state: "OK", blockers: [] }), turnKind.claimsSuccess(result.envelope)], [true, false, false]);
same([stateValues.length, stateTerminalValues.length, stateInfo.HALT.action], [11, 4, "Stop everything until a person clears it."]);
same([contractVersion, ["1.9.0", "0.1.0", "2.0.0", "10.0.0", "1"].map(isReadableVersion)], ["1.0.0", [true, true, false, false, false]]);
same([extractLastJsonBlock("a {'x': 1,} b"), extractLastJsonBlock('{"x": 1} {"y":')], ['{"x":1}', null]);
same([kinds.turn.prompt.includes(turnKind.example), turnKind.systemPrompt !== ""], [true, true]);
same(problems(validateTurn({ ...example, unit: { ...example.unit, issue: 1.5 } })), ["unit.issue type"]);

// Whole numbers are never rounded, wherever they stand. The type number is a double in Go too.
same(problems(decodeOdd('{"id": 9007199254740991, "free": [6.02e23, 0.1], "ratio": 9007199254740993}')), []);
same(problems(decodeOdd('{"id": 9007199254740993}')), ["id overflow"]);
same(problems(parseOdd('{"id": "-9007199254740992"}')), ["id overflow"]);
same(problems(decodeOdd('{"id": 1e18, "free": {"a": [12345678901234567890, 1e400]}, "kept": 9007199254740993}')), [
  "id overflow",
  "free.a[0] overflow",
  "free.a[1] overflow",
  "kept overflow",
]);
same([problems(validateOdd({ id: 2 ** 53 })), problems(validateOdd({ id: 5n }))], [["id overflow"], []]);

// A key is only ever a key.
const polluted = decodeOdd('{"id": 1, "__proto__": {"admin": true}, "counts": {"__proto__": 2}}');
if (!polluted.ok) throw new Error("refused");
same([polluted.envelope.admin, Object.keys(polluted.envelope.counts)], [undefined, ["__proto__"]]);
same(problems(validateOdd(Object.create({ id: 1 }))), ["id missing"]);

// Values that JSON cannot hold are problems, and defaults are not shared between envelopes.
const cycle: { id: number; a?: unknown; b?: unknown } = { id: 1 };
cycle.a = cycle.b = cycle;
same(problems(validateOdd(cycle)), [" too_deep"]);
same(problems(validateOdd({ id: 1, ratio: NaN, free: [undefined, new Map(), "\ud800"], absent: undefined })), [
  "ratio type",
  "free[0] type",
  "free[1] type",
  "free[2] type",
]);
same(problems(parseOdd('{"id": 1, "free": "\ud800 "}')), ["free syntax"]);
const first = validateOdd({ id: 1, at: new Date(0) });
if (!first.ok) throw new Error("refused");
first.envelope.counts.x = 1;
same(validateOdd({ id: 1 }), { ok: true, envelope: { id: 1, counts: {} }, repairs: [] });
same(first.envelope.at, "1970-01-01T00:00:00.000Z");

// The deepest document that can be allowed fits the stack.
same(problems(decodeOdd('{"id":1,"child":'.repeat(511) + '{"id":1}' + "}".repeat(511), { maxDepth: 1e6 })), []);

// A contract's own names win, and a short name that could mean two things is left out.
const own: OddResult = { outcome: "won" };
same([own.outcome, isBusy(first.envelope), isOddBusy(first.envelope), "isLast" in odd, odd.isSizeLast("l")], ["won", true, true, false, true]);
