import { oneLine } from "../json/text.js";
import { holds, leavesOf, ruleText, select } from "../shape/test.js";
import { quoteAll } from "./phrase.js";

/** @import { Value } from "../json/value.js" */
/** @import { Leaf, ObjectType, Rule, UnionType } from "../shape/model.js" */
/** @import { Findings } from "./findings.js" */

/**
 * Checks each rule that does not look at a faulty field, where it could only mislead.
 * @param {Findings} c
 * @param {ObjectType | UnionType} t
 * @param {Value} object
 * @param {Set<string | null>} faulty
 */
export function checkRules(c, t, object, faulty) {
  for (const rule of t.rules ?? []) {
    const leaves = [rule.when, rule.require, rule.otherwise].flatMap(leavesOf);
    if (leaves.some((leaf) => faulty.has(leaf.steps[0]))) continue;
    const applies = !rule.when || holds(rule.when, t, object) ? rule.require : rule.otherwise;
    if (!applies || holds(applies, t, object)) continue;
    const depth = c.trail.length;
    for (const key of leavesOf(applies).find((leaf) => !holds(leaf, t, object))?.steps ?? []) {
      if (key === null) break;
      c.trail.push(key);
    }
    c.problem("rule", () => ruleMessage(rule, leaves, object));
    c.trail.length = depth;
  }
}

/**
 * @param {Rule} rule
 * @param {Leaf[]} leaves
 * @param {Value} object
 */
function ruleMessage(rule, leaves, object) {
  const got = new Set(leaves.map((leaf) => `${leaf.path} is ${quoteAll(select(leaf, object))}`));
  return `the rule ${oneLine(rule.name)} is broken (${ruleText(rule)}): ${[...got].join(", and ")}${rule.hint ? ". " + oneLine(rule.hint) : ""}`;
}
