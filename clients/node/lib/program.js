// Finds and runs the envgen program.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import process from "node:process";
import { text } from "node:stream/consumers";

export class EnvgenError extends Error {
  name = "EnvgenError";
}

/** Returns the program in the package for this platform. */
export function installedProgram() {
  const name = `envgen-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/envgen${process.platform === "win32" ? ".exe" : ""}`);
  } catch (cause) {
    throw new EnvgenError(`the package ${name}, which has the program, is not installed; install its .tgz from make dist too`, { cause });
  }
}

export function program() {
  return process.env.ENVGEN || installedProgram();
}

/**
 * Runs a command with --json, and returns the object that it prints.
 * @param {string[]} args
 * @param {string} stdin
 */
export async function call(args, stdin = "") {
  const command = program();
  const child = spawn(command, [...args, "--json"], { windowsHide: true });
  // A program that refuses its flags reads nothing, and says why on stderr.
  child.stdin.on("error", () => {}).end(stdin);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).catch((cause) => {
    throw new EnvgenError(`cannot run ${command}: ${cause.message}`, { cause });
  });
  // The status 1 is a verdict like any other.
  const printed = status === 0 || status === 1 ? parseOrNull(stdout) : null;
  if (typeof printed?.phase !== "string") {
    throw new EnvgenError(stderr.trim() || `${command} exited with ${status} and no result`);
  }
  return printed;
}

/** @param {string} json */
function parseOrNull(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}
