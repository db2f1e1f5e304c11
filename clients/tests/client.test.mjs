// The npm client and its launcher, as installed. run.sh starts this beside the example's spec.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";

import { begin, EnvgenError, Phase, run, untypedKind } from "envgen";
import { buildKind } from "tasks";

const launcher = "node_modules/.bin/envgen";
const claim = (...files) => JSON.stringify({ status: "success", summary: "é 日", changed_files: files });

function folder(t) {
  const dir = mkdtempSync(join(tmpdir(), "envgen é"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

function worktree(t) {
  const dir = folder(t);
  execFileSync("git", ["init", "--quiet", dir]);
  return dir;
}

test("a phase goes on in another object", async (t) => {
  const dir = worktree(t);
  const begun = await begin(buildKind, "--help me", { dir });
  assert.match(begun.prompt, /--help me/);
  const phase = new Phase(buildKind, begun.id, dir);

  const refused = await phase.turn("Done.");
  assert.deepEqual([refused.ok, refused.done, refused.envelope, refused.problems[0].code], [false, false, null, "no_json"]);

  const caught = await phase.turn(claim("a.txt"), { number: 2 });
  assert.deepEqual([caught.ok, caught.claims_success, caught.gates[0].checks[0].item], [false, true, "a.txt"]);
  assert.deepEqual((await phase.turn("A repeat is not judged.", { number: 2 })).gates, caught.gates);

  writeFileSync(join(dir, "a.txt"), "");
  const passed = await phase.turn({ text: claim("a.txt"), inputTokens: 7, costUsd: 1e-7 });
  assert.deepEqual([passed.ok, passed.turns, passed.usage.input_tokens], [true, 3, 7]);
  assert.deepEqual(passed.envelope, JSON.parse(claim("a.txt")));
  await assert.rejects(phase.turn(claim()), /ended/);
});

test("a false claim runs out of corrections", async (t) => {
  const turns = [];
  const agent = async (turn) => {
    turns.push(turn.number);
    return claim("a.txt");
  };
  const result = await run(untypedKind(), "Go.", agent, { dir: worktree(t), gateRetries: 1 });
  assert.deepEqual([result.ok, result.reason, turns], [false, "gates_failed", [1, 2]]);
});

test("an agent that throws ends the phase within its boundary", async (t) => {
  const [dir, trace] = [worktree(t), join(folder(t), "trace.jsonl")];
  const agent = () => {
    writeFileSync(join(dir, "stray.txt"), "");
    throw new RangeError("a secret");
  };
  await assert.rejects(run(buildKind, "Go.", agent, { dir, writes: [], trace }), RangeError);
  assert.equal(existsSync(join(dir, "stray.txt")), false);
  assert.match(readFileSync(trace, "utf8"), /the caller threw RangeError/);
  assert.doesNotMatch(readFileSync(trace, "utf8"), /a secret/);
});

test("what is no verdict is an error", async (t) => {
  const dir = worktree(t);
  await assert.rejects(begin(buildKind, "Go.", { dir, spec: "missing.yaml" }), { name: "EnvgenError", message: /missing.yaml/ });
  await assert.rejects(begin(buildKind, "Go.", { dir, flags: ["--nope"] }), /--nope/);
  await assert.rejects(run(buildKind, "Go.", () => ({}), { dir }), TypeError);
  const staleKind = { name: "build", decode: () => ({ ok: false, errors: [] }) };
  await assert.rejects(run(staleKind, "Go.", () => claim(), { dir }), { name: "EnvgenError", message: /generate it again/ });
  t.after(() => delete process.env.ENVGEN);
  for (process.env.ENVGEN of ["missing", "true", "false"]) {
    await assert.rejects(begin(buildKind, "Go."), EnvgenError);
  }
});

test("the launcher hands on the streams and the exit status", () => {
  const parse = (input, ...flags) => spawnSync(launcher, ["parse", ...flags], { input, encoding: "utf8" });
  assert.equal(JSON.parse(parse(claim()).stdout).summary, "é 日");
  assert.deepEqual([parse(claim()).status, parse("Done.").status, parse("", "--nope").status], [0, 1, 2]);
});

test("the launcher hands on a signal, and waits for the phase to end", async (t) => {
  const [dir, trace] = [worktree(t), join(folder(t), "trace.jsonl")];
  const stopTheLauncher = 'touch stray.txt; read -r pid < .git/launcher; kill "$pid"; sleep 60';
  const agent = ["--agent=exec", "--", "sh", "-c", `until [ -s .git/launcher ]; do sleep 0.1; done; ${stopTheLauncher}`];
  const child = spawn(launcher, ["run", "--dir", dir, "--trace", trace, "--read-only", "--request=Go.", ...agent], { stdio: "ignore" });
  writeFileSync(join(dir, ".git", "launcher"), `${child.pid}\n`);
  await once(child, "exit");
  assert.match(readFileSync(trace, "utf8"), /"canceled"/);
  assert.equal(existsSync(join(dir, "stray.txt")), false);
});
