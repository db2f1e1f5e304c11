import { Reader } from "../json/read.js";

/** @import { Value } from "../json/value.js" */
/** @import { Contract } from "./model.js" */

/**
 * Reads and links the description that envgen wrote. JSON.parse would round its numbers.
 * @param {string} description
 * @returns {Contract}
 */
export function load(description) {
  /** @type {Record<string, unknown>[]} */
  const references = [];
  /** @type {(v: Value) => unknown} */
  const convert = (v) => {
    if (v.type === "array") return v.items.map(convert);
    if (v.type !== "object") return v.type === "boolean" ? v.text === "true" : v.text;
    /** @type {Record<string, unknown>} */
    const node = {};
    for (const { key, value } of v.members) {
      if (key === "values") node[key] = value.items;
      else node[key] = key === "default" || key === "example" ? value : convert(value);
    }
    if (node.form === "ref") references.push(node);
    if (node.form === "object") node.fields ??= [];
    if (node.op === "and" || node.op === "or") node.tests ??= [];
    if (node.op) node.values ??= [];
    if (typeof node.path === "string") node.steps = stepsOf(node.path);
    return node;
  };
  const contract = /** @type {Contract} */ (convert(new Reader(description, { maxDepth: Infinity }).document()));
  contract.kinds ??= [];
  const declared = new Map(contract.types.map((t) => [t.goName, t]));
  for (const reference of references) reference.target = declared.get(String(reference.ref));
  return contract;
}

/** @param {string} path */
function stepsOf(path) {
  return Array.from(path.matchAll(/"(?:[^"\\]|\\.)*"|\[\]|[^.[]+/g), ([step]) => {
    if (step === "[]") return null;
    return step.startsWith('"') ? String(JSON.parse(step)) : step;
  });
}
