// The three ways in: an agent's reply, a JSON text and a JavaScript value.

import { checkDocument, checkReply } from "./check/document.js";
import { Findings } from "./check/findings.js";
import { lastObject } from "./extract/last.js";
import { retracts } from "./extract/retraction.js";
import { skipBlank } from "./json/filler.js";
import { fromPlain, TooDeep } from "./json/plain.js";
import { Reader } from "./json/read.js";
import { longerInUtf8 } from "./json/text.js";
import { write } from "./json/value.js";
import { faultRefusal, refusal, syntaxRefusal } from "./refusal.js";

/** @import { Options, Refused } from "./api.js" */
/** @import { Block, Search } from "./extract/scanner.js" */
/** @import { Contract, Type } from "./shape/model.js" */

/**
 * @param {Contract} contract
 * @param {Type} t
 * @param {string} reply
 * @param {Options} [options]
 */
export function parse(contract, t, reply, options = {}) {
  const block = lastBlock(reply, { fenceOnly: contract.lastJSONFence, retracts: retracts(contract, t) }, options);
  if ("ok" in block) return block;
  return checkReply(contract, { repair: options.repair ?? true, maxDepth: depthLimit(options), repairs: block.repairs }, t, block.value);
}

/**
 * @param {Contract} contract
 * @param {Type} t
 * @param {string} json
 * @param {Options} [options]
 */
export function decode(contract, t, json, options = {}) {
  const unread = refuseUnread(json, options);
  if (unread) return unread;
  if (skipBlank(json, 0) === json.length) return refusal("no_json", { code: "no_json", message: "the document is empty" });
  const reader = new Reader(json, { maxDepth: depthLimit(options) });
  const value = reader.document();
  return reader.fault ? syntaxRefusal(reader.fault) : checkDocument(new Findings(contract), t, value);
}

/**
 * @param {Contract} contract
 * @param {Type} t
 * @param {unknown} plain
 * @param {Options} [options]
 */
export function validate(contract, t, plain, options = {}) {
  const c = new Findings(contract);
  try {
    const value = fromPlain(plain, c, depthLimit(options));
    return c.refusal() ?? checkDocument(c, t, value);
  } catch (error) {
    if (error instanceof TooDeep) return refusal("limit", { code: "too_deep", message: error.message });
    throw error;
  }
}

/**
 * @param {string} text
 * @param {Options} [options]
 */
export function extractLastJsonBlock(text, options = {}) {
  const block = lastBlock(text, {}, options);
  if ("ok" in block) return null;
  return block.repairs.length > 0 ? write(block.value) : block.text.slice(block.start, block.end);
}

/**
 * @param {string} reply
 * @param {Search} search
 * @param {Options} options
 * @returns {Block | Refused}
 */
function lastBlock(reply, search, options) {
  const unread = refuseUnread(reply, options);
  if (unread) return unread;
  const maxDepth = depthLimit(options);
  const found = lastObject(reply, search, maxDepth);
  if (!("value" in found)) return faultRefusal(found);
  if (options.repair !== false || found.repairs.length === 0) return found;
  const strict = new Reader(found.text, { start: found.start, maxDepth });
  strict.value();
  return strict.fault ? syntaxRefusal(strict.fault) : refusal("syntax", { code: "syntax", message: "the reply is a JSON string; write the object itself" });
}

/**
 * @param {string} text
 * @param {Options} options
 */
function refuseUnread(text, { cutShort, maxBytes = 16 << 20 }) {
  if (typeof text !== "string") throw new TypeError(`expected a string, got ${text === null ? "null" : typeof text}; decode bytes first, or validate a value`);
  if (cutShort) return refusal("cut_off", { code: "cut_off", message: "the turn was cut short, so its last object may be a draft" });
  if (longerInUtf8(text, maxBytes)) return refusal("limit", { code: "too_large", message: `the text is longer than the limit of ${maxBytes} bytes` });
  return undefined;
}

/**
 * The upper end keeps the recursion within JavaScript's stack.
 * @param {Options} options
 */
export function depthLimit({ maxDepth = 256 }) {
  return maxDepth >= 1 ? Math.min(maxDepth, 512) : 1;
}
