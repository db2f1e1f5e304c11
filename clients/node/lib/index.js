// The steps of a phase, and the loop over them. api.d.ts documents what is exported.

/** @import * as api from "./api.js" */

import { resolve } from "node:path";

import { call, EnvgenError } from "./program.js";

export { EnvgenError, program } from "./program.js";

/** @type {typeof api.untypedKind} */
export const untypedKind = (name = "") => ({ name, decode: (json) => ({ ok: true, envelope: JSON.parse(json) }) });

/**
 * @template T
 * @implements {api.Phase<T>}
 */
export class Phase {
  #kind;
  done = false;

  /**
   * @param {api.Kind<T>} kind
   * @param {string} id
   */
  constructor(kind, id, dir = ".", { prompt = "", system = "" } = {}) {
    this.#kind = kind;
    this.id = id;
    this.dir = resolve(dir);
    this.prompt = prompt;
    this.system = system;
  }

  /** @param {string | api.Reply} reply */
  async turn(reply, { number = 0 } = {}) {
    const { text, session, inputTokens, outputTokens, costUsd } = typeof reply === "string" ? /** @type {api.Reply} */ ({ text: reply }) : reply;
    if (typeof text !== "string") {
      throw new TypeError("a reply is a string, or an object with a text");
    }
    return this.#step("turn", flagsOf({ turn: number, session, inputTokens, outputTokens, cost: costUsd }), text);
  }

  /** @param {string} [message] */
  abort(message) {
    return this.#step("abort", flagsOf({ message }));
  }

  /**
   * @param {string} step
   * @param {string[]} flags
   * @param {string} [stdin]
   * @returns {Promise<api.Result<T>>}
   */
  async #step(step, flags, stdin) {
    const result = await call(["phase", step, ...flagsOf({ dir: this.dir, phase: this.id }), ...flags], stdin);
    this.done = result.done;
    if (result.envelope === null) {
      return result;
    }
    const decoded = this.#kind.decode(JSON.stringify(result.envelope));
    if (!decoded.ok) {
      const problems = decoded.errors.map(({ path, message }) => `${path}: ${message}`).join("; ");
      throw new EnvgenError(`the generated package refuses the envelope; if the spec has changed, generate it again: ${problems}`);
    }
    return { ...result, envelope: decoded.envelope };
  }
}

/**
 * Turns {gateRetries: 1} into --gate-retries=1, and leaves out what is undefined.
 * @param {Record<string, string | number | undefined>} values
 */
function flagsOf(values) {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}=${value}`);
}

/** @type {typeof api.begin} */
export async function begin(kind, request, { writes, flags = [], ...named } = {}) {
  const boundary = writes?.length === 0 ? ["--read-only"] : (writes ?? []).map((glob) => `--writes=${glob}`);
  const begun = await call(["phase", "begin", "--request-file=-", ...flagsOf({ kind: kind.name || undefined, ...named }), ...boundary, ...flags], request);
  return new Phase(kind, begun.phase, named.dir, begun);
}

/** @type {typeof api.run} */
export async function run(kind, request, agent, options) {
  const phase = await begin(kind, request, options);
  try {
    let result = await phase.turn(await agent({ prompt: phase.prompt, system: phase.system, number: 1 }));
    while (!result.done) {
      result = await phase.turn(await agent({ prompt: result.correction, system: phase.system, number: result.turns + 1 }));
    }
    return result;
  } catch (error) {
    if (phase.done) {
      throw error;
    }
    // An error's text may hold secrets, and the message goes into the trace.
    await phase.abort(`the caller threw ${error instanceof Error ? error.name : "a value"}`).catch((failure) => {
      throw new AggregateError([error, failure], `${error}; envgen could not abort the phase ${phase.id}: ${failure.message}`);
    });
    throw error;
  }
}
