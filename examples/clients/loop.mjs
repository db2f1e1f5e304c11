// Runs the loop round a scripted agent, which claims a file before it has written it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

import { run } from "envgen";
import { buildKind } from "tasks";

const worktree = mkdtempSync(join(tmpdir(), "envgen-example-"));
execFileSync("git", ["init", "--quiet", worktree]);

/**
 * A real agent would send turn.prompt to a model, and return its reply.
 * @param {import("envgen").Turn} turn
 */
function agent(turn) {
  if (turn.number > 1) {
    console.log(turn.prompt);
    writeFileSync(join(worktree, "hello.txt"), "Hello!\n");
  }
  const claim = { status: "success", summary: "Added a greeting.", changed_files: ["hello.txt"] };
  return "Done.\n```json\n" + JSON.stringify(claim) + "\n```";
}

const spec = fileURLToPath(new URL("envgen.yaml", import.meta.url));
const result = await run(buildKind, "Add a greeting.", agent, { dir: worktree, spec });
rmSync(worktree, { recursive: true });

if (result.ok) {
  console.log(`${result.reason} in ${result.turns} turns: ${result.envelope.summary}`);
} else {
  console.error(result.message);
  process.exitCode = 1;
}
