// The choice of a union's member for an object that has not been checked yet.

import { get } from "../json/value.js";
import { candidates, membersWithoutTag, objectOf, tagged, tagValues } from "../shape/union.js";
import { memberList } from "./phrase.js";
import { foldKey, onlyMatch } from "./repair.js";

/** @import { Value } from "../json/value.js" */
/** @import { ObjectType, UnionMember, UnionType } from "../shape/model.js" */
/** @import { Findings } from "./findings.js" */

/** @typedef {(c: Findings, t: ObjectType, v: Value) => unknown} CheckObject */

/**
 * Returns the member that an object's tag names or, without a tag, that its keys select. If there is
 * none, it reports why.
 * @param {Findings} c
 * @param {UnionType} t
 * @param {Value} v
 * @param {CheckObject} checkObject
 */
export function chooseMember(c, t, v, checkObject) {
  const key = t.tag;
  if (!key) return memberByKeys(c, t, v, checkObject);
  // In a reply, the key may be spelled another way, and null may stand for a tag that has a default.
  const tag = get(v, key) ?? (c.reply && v.members.find((m) => foldKey(m.key) === foldKey(key))?.value);
  if (!tag || (c.reply && tag.type === "null" && membersWithoutTag(t).length > 0)) return memberByKeys(c, t, v, checkObject);
  let member = tagged(t, tag);
  if (!member && c.reply && tag.type === "string") {
    // The member's own check makes and reports the repair.
    const meant = t.tagType ? tag : onlyMatch(tagValues(t), tag);
    member = t.members.find((m) => m.value === meant?.text);
  }
  if (!member) c.at(key, () => c.mismatch("enum", { form: "const", values: tagValues(t) }, tag));
  return member;
}

/**
 * For an object that is no member, this returns the one that was meant, whose check then says what is wrong.
 * @param {Findings} c
 * @param {UnionType} t
 * @param {Value} v
 * @param {CheckObject} checkObject
 */
function memberByKeys(c, t, v, checkObject) {
  const possible = c.reply ? candidates(t, v, foldKey) : candidates(t, v);
  if (possible.length === 1) return possible[0];
  /** @param {boolean} withRepairs */
  const validMembers = (withRepairs) => {
    /** @param {UnionMember} m */
    const isValid = (m) => c.passes(objectOf(m), v, withRepairs, checkObject);
    if (!t.firstMatch) return possible.filter(isValid);
    const first = possible.find(isValid);
    return first ? [first] : [];
  };
  // The first match is one that needs no repair, if there is one. Where only one member may match,
  // a slip must not hide another: {"result": "done", "Error": "failed"} is still both.
  let valid = validMembers(false);
  if (c.reply && (valid.length === 0 || (valid.length === 1 && !t.firstMatch))) {
    const repaired = validMembers(true);
    if (repaired.length > valid.length) valid = repaired;
  }
  if (valid.length === 1) return valid[0];
  if (valid.length > 1) {
    c.problem("ambiguous", () => `got an object that is valid as ${memberList(valid, " and as ")}; expected exactly one of them`);
    return undefined;
  }
  if (possible.length > 0) return closestMembers(possible, v)[0];
  const closest = closestMembers(membersWithoutTag(t), v);
  if (closest.length === 1) return closest[0];
  if (t.tag) c.at(t.tag, () => c.missing({ form: "const", values: tagValues(t) }));
  else c.mismatch("no_member", t, v);
  return undefined;
}

/**
 * Returns the members that declare the most of v's keys, however those are spelled.
 * @param {UnionMember[]} members
 * @param {Value} v
 */
function closestMembers(members, v) {
  const present = new Set(v.members.map((m) => foldKey(m.key)));
  const shared = members.map((m) => objectOf(m).fields.filter((f) => present.has(foldKey(f.key))).length);
  const most = shared.reduce((a, b) => Math.max(a, b), 0);
  return members.filter((_, i) => shared[i] === most);
}
