import { maxRepairs } from "../json/read.js";
import { clip } from "../json/text.js";
import { pathOf } from "../json/trail.js";
import { refusal } from "../refusal.js";
import { compareMajor, isBefore } from "../shape/formats.js";
import { phrase, quote } from "./phrase.js";

/** @import { Problem, Refused, Repair } from "../api.js" */
/** @import { Trail } from "../json/trail.js" */
/** @import { Value } from "../json/value.js" */
/** @import { Contract, ObjectType, Type } from "../shape/model.js" */

const maxProblems = 100;

/**
 * Set for an agent's text, in which slips are repaired and echoes refused.
 * @typedef {{ repair: boolean, maxDepth: number, repairs: Repair[] }} ReplyMode
 */

/** Where the check of one document stands, and what it has found. */
export class Findings {
  /** @type {Trail} */
  trail = [];
  /** @type {Problem[]} */
  problems = [];
  /** Goes on past the cap on problems. */
  count = 0;
  /** @type {{ newer?: Problem, older?: Problem }} The first stamps met of another major. */
  #stamps = {};
  /** @type {string[]} The series to which a migration of this kind leads. */
  migrations = [];
  /** @type {Map<Value, Map<ObjectType, boolean>>[]} Which objects are valid as which members, without and with repairs. */
  #trials = [new Map(), new Map()];
  /** Set while it is only being found out whether a member is valid. */
  #trying = false;

  /**
   * @param {Contract} contract
   * @param {ReplyMode} [reply]
   */
  constructor(contract, reply) {
    this.contract = contract;
    this.reply = reply;
    this.repairs = [...(reply?.repairs ?? [])];
  }

  /** Whether an open enum takes only what it lists. While a member is being chosen it does not, as in decode. */
  get holdsToMembers() {
    return this.reply !== undefined && !this.#trying;
  }

  /**
   * Runs a check one step further down.
   * @template T
   * @param {string | number} step
   * @param {() => T} check
   */
  at(step, check) {
    this.trail.push(step);
    const result = check();
    this.trail.pop();
    return result;
  }

  /**
   * Reports whether v is valid as a union's member, and records no problem. It remembers its answers,
   * or else unions inside unions would double the work at each level.
   * @param {ObjectType} t
   * @param {Value} v
   * @param {boolean} withRepairs
   * @param {(c: Findings, t: ObjectType, v: Value) => unknown} checkObject
   */
  passes(t, v, withRepairs, checkObject) {
    const trials = this.#trials[Number(withRepairs)];
    const answers = trials.get(v) ?? new Map();
    trials.set(v, answers);
    if (!answers.has(t)) {
      const mode = withRepairs && this.reply ? { repair: true, maxDepth: this.reply.maxDepth - this.trail.length, repairs: [] } : undefined;
      const probe = new Findings(this.contract, mode);
      probe.#trials = this.#trials;
      probe.#trying = true;
      checkObject(probe, t, v);
      answers.set(t, probe.count === 0);
    }
    return answers.get(t) === true;
  }

  /**
   * Takes its message as a function, since most of a flood of problems are only counted.
   * @param {string} code
   * @param {() => string} message
   */
  problem(code, message) {
    if (++this.count <= maxProblems && !this.#trying) this.problems.push({ path: pathOf(this.trail), code, message: message() });
  }

  /**
   * @param {string} code
   * @param {Type} t
   * @param {Value} v
   */
  mismatch(code, t, v) {
    this.problem(code, () => `got ${quote(v)}${code === "overflow" ? ", which does not fit 64 bits" : ""}; ${this.expected(t)}`);
  }

  /** @param {Type} t */
  missing(t) {
    this.problem("missing", () => `this key is missing; ${this.expected(t)}`);
  }

  /** @param {Type} t */
  expected(t) {
    return "expected " + phrase(t, this.contract.version);
  }

  /**
   * Records a repair and reports whether it may be made.
   * @param {string} code
   * @param {string} message
   */
  repaired(code, message) {
    if (!this.reply?.repair) return false;
    if (this.repairs.length < maxRepairs) this.repairs.push({ path: pathOf(this.trail), code, message });
    return true;
  }

  /**
   * Remembers a stamp of another major, and reports whether it is a version that no migration has put out of date.
   * @param {string} stamp
   */
  noteStamp(stamp) {
    const { version } = this.contract;
    const order = compareMajor(stamp, version);
    if (order === undefined) return false;
    const outdated = this.migrations.some((series) => isBefore(stamp, series));
    if (order > 0) {
      const message = `version ${clip(stamp, 80)} has a higher major than this reader's ${version}`;
      this.#stamps.newer ??= { path: pathOf(this.trail), code: "newer_version", message };
    } else if (order < 0 || outdated) {
      const message = `version ${clip(stamp, 80)} is older than the contract's ${version}; envgen migrate upgrades a stored envelope`;
      this.#stamps.older ??= { path: pathOf(this.trail), code: "older_version", message };
    }
    return !outdated;
  }

  /** @returns {Refused | undefined} */
  refusal() {
    const { newer, older } = this.#stamps;
    if (newer) return refusal("version", newer);
    if (this.count === 0) return undefined;
    return { ok: false, reason: "shape", errors: older ? [...this.problems, older] : this.problems, omitted: this.count - this.problems.length };
  }
}
