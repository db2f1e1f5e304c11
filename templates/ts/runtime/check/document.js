import { toPlain } from "../json/plain.js";
import { equal, get, scalar } from "../json/value.js";
import { isRequired, objectsOf, resolve } from "../shape/type.js";
import { Findings } from "./findings.js";
import { withoutDuplicates } from "./repair.js";
import { checkValue } from "./value.js";

/** @import { Json, Result } from "../api.js" */
/** @import { Value } from "../json/value.js" */
/** @import { Contract, Type } from "../shape/model.js" */
/** @import { ReplyMode } from "./findings.js" */

/**
 * Checks a whole value.
 * @param {Findings} c
 * @param {Type} t
 * @param {Value} written
 * @returns {Result<Json>}
 */
export function checkDocument(c, t, written) {
  return result(c, normalize(c, t, written));
}

/**
 * Checks a reply's last object, which may be a command's result with the envelope in it.
 * @param {Contract} contract
 * @param {ReplyMode} mode
 * @param {Type} t
 * @param {Value} v
 */
export function checkReply(contract, mode, t, v) {
  const key = contract.within;
  const direct = new Findings(contract, mode);
  const document = normalize(direct, t, v);
  if (!key || get(v, key)?.type !== "object") return result(direct, document);
  // The object itself is the envelope if it is valid, unless any object would be.
  if (!direct.refusal() && objectsOf(t).some((object) => object.fields.some((f) => f.key === key || isRequired(f)))) return result(direct, document);

  const c = new Findings(contract, mode);
  const wrapper = withoutDuplicates(c, v);
  for (const flag of ["ok", "success"]) {
    if (equal(get(wrapper, flag), scalar("boolean", "false"))) c.problem("failed_result", () => `the result around the envelope has ${flag}: false`);
  }
  return checkDocument(c, t, /** @type {Value} */ (get(wrapper, key)));
}

/**
 * @param {Findings} c
 * @param {Type} t
 * @param {Value} written
 */
function normalize(c, t, written) {
  const v = withoutDuplicates(c, written);
  c.migrations = (c.contract.outdated ?? []).filter((o) => !o.type || o.type === resolve(t).goName).map((o) => o.before);
  // The stamp comes first, because a newer document may not even have a known tag.
  for (const f of objectsOf(t).flatMap((object) => object.fields)) {
    const stamp = resolve(f.type).form === "version" ? get(v, f.key) : undefined;
    if (stamp?.type === "string") c.at(f.key, () => c.noteStamp(stamp.text));
  }
  return checkValue(c, t, v);
}

/**
 * @param {Findings} c
 * @param {Value} document
 * @returns {Result<Json>}
 */
function result(c, document) {
  const envelope = c.refusal() ? null : toPlain(document, c);
  return c.refusal() ?? { ok: true, envelope, repairs: c.repairs };
}
