#!/usr/bin/env node
// Runs the program of this platform's package, with the same streams, signals and exit status.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";

import { installedProgram } from "../lib/program.js";

/** @param {unknown} error */
function fail(error) {
  process.stderr.write(`envgen: ${error instanceof Error ? error.message : error}\n`);
  // An agent takes a hook's status 2 as an order to go on working.
  process.exitCode = process.argv[2] === "hook" ? 1 : 2;
}

try {
  const child = spawn(installedProgram(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    // On Windows the console tells the program itself, and kill would leave it no time to clean up.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (status, signal) => {
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
  });
} catch (error) {
  fail(error);
}
