import { oneLine, printable } from "./json/text.js";

/** @import { Refused } from "./api.js" */

// A correction lists this many problems, and this many that differ only in their list index.
const maxListed = 20;
const maxAlike = 3;

/**
 * @param {Refused} refused
 * @param {string} name The kind's.
 * @param {string} shape The example with its legend.
 */
export function correction(refused, name, shape) {
  return [
    diagnosis(refused.reason, oneLine(name)),
    problemList(refused),
    shape,
    "Do not redo the work. Send the whole envelope again, as one JSON object in a json code fence, with nothing after it.\n",
  ].join("\n");
}

/**
 * @param {Refused["reason"]} reason
 * @param {string} name
 */
function diagnosis(reason, name) {
  switch (reason) {
    case "no_json":
      return `Your reply does not end with the ${name} envelope.`;
    case "cut_off":
      return `Your reply was cut off before the ${name} envelope was complete. Keep the next one short.`;
    case "syntax":
      return `The last object in your reply is read as the ${name} envelope, and it is not valid JSON.`;
    case "limit":
      return `Your reply is past a limit, so the ${name} envelope was not read.`;
  }
  return `The last object in your reply is read as the ${name} envelope, and it does not fit the contract.`;
}

/** @param {Refused} refused */
function problemList({ errors, omitted }) {
  /** @type {Map<string, number>} */
  const alike = new Map();
  const lines = [];
  for (const { path, code, message } of errors) {
    if (code === "older_version") continue; // Migrating is not the agent's job.
    const sort = `${code} ${path.replace(/\[\d+\]/g, "[]")}`;
    const count = (alike.get(sort) ?? 0) + 1;
    alike.set(sort, count);
    if (count > maxAlike || lines.length === maxListed) omitted++;
    else lines.push(`- ${printable(path ? `${path}: ${message}` : message)}\n`);
  }
  if (omitted > 0) lines.push(`- and ${omitted} more. Check every item and key against the shape below.\n`);
  return lines.join("");
}
