// Refusals of a text in which no value could be read.

import { position } from "./json/text.js";

/** @import { Problem, Refused } from "./api.js" */
/** @import { Fault } from "./extract/scanner.js" */
/** @import { SyntaxFault } from "./json/read.js" */

/**
 * @param {Refused["reason"]} reason
 * @param {Omit<Problem, "path"> & { path?: string }} problem
 * @returns {Refused}
 */
export function refusal(reason, problem) {
  return { ok: false, reason, errors: [{ path: "", ...problem }], omitted: 0 };
}

/** @param {SyntaxFault} fault */
export function syntaxRefusal({ text, offset, path, tooDeep, message }) {
  const code = offset === text.length ? "cut_off" : "syntax";
  return refusal(tooDeep ? "limit" : code, { path, code: tooDeep ? "too_deep" : code, message: `${position(text, offset)}: ${message}` });
}

const faults = /** @type {const} */ ({
  closedEarly: ["syntax", "syntax", 'this "}" closes the object, but more keys follow it'],
  nested: ["shape", "nested", "the last object is inside a list or another object; the envelope is one object that stands alone"],
  emptyFence: ["cut_off", "cut_off", "the last json fence was opened and left empty"],
  notInFence: ["no_json", "not_in_fence", "the last object must be all that the last json code fence holds"],
  unclosedThink: ["cut_off", "cut_off", "a reasoning tag is opened and never closed; if you only meant to name the tag, put it in backticks"],
  notAnObject: ["syntax", "syntax", "the last json fence does not start with a JSON object"],
  onlySample: ["no_json", "no_json", "the only object is in a code sample, a quote or a comment; the envelope stands alone, in a json code fence"],
  inDoubt: ["no_json", "in_doubt", "this is not a readable envelope, and it may take back the one before it; end the reply with the envelope"],
  tangled: ["limit", "too_tangled", "the reply has too many unfinished objects, strings or comments to tell which is the last"],
});

/** @typedef {keyof typeof faults | "noObject"} FaultReason */

/** @param {Fault} fault */
export function faultRefusal(fault) {
  if (!("reason" in fault)) return syntaxRefusal(fault);
  const { text, offset } = fault;
  if (fault.reason !== "noObject") {
    const [reason, code, message] = faults[fault.reason];
    return refusal(reason, { code, message: `${position(text, offset)}: ${message}` });
  }
  let message = "the reply has no JSON object";
  if (offset > 0) message += " after its reasoning";
  else if (!/\P{White_Space}/u.test(text)) message = "the reply is empty";
  else if (text.includes("{\0")) message += "; it looks like UTF-16, and must be UTF-8";
  return refusal("no_json", { code: "no_json", message });
}
