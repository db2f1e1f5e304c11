// The kinds of the phases contract and a wider sample, as a zod user writes them. With no argument
// this prints their JSON Schemas; with "verdicts", whether zod accepts each document on stdin.
import { readFileSync } from "node:fs";
import { z } from "zod";

const text = (doc) => z.string().default("").describe(doc);
const list = (doc) => z.array(z.string()).default([]).describe(doc);
const generic = z.object({
  status: z.enum(["success", "fail"]),
  summary: z.string().describe("What happened, in one sentence."),
  artifacts: list("A file or folder you produced."),
  notes_for_next_agent: text("What a later phase should know."),
});
const finding = z.object({ requirement: z.string(), met: z.boolean(), evidence: text("How you know.") });
const task = z.object({
  title: z.string().min(1),
  get subtasks() {
    return z.array(task).optional();
  },
});

const kinds = {
  generic,
  plan: generic.extend({ commit_message: text("A subject line.") }),
  build: generic.extend({ changed_files: list("A file you changed."), commit_message: text("A subject line.") }),
  scout: generic.extend({ findings: list("One thing you found.") }),
  review: generic.extend({ approved: z.boolean(), findings: z.array(finding).default([]), blocking: list("A problem.") }),
  document: generic.extend({ document_path: text("The document."), documented_files: list("A source file.") }),
  wide: z.strictObject({
    count: z.number().int().positive(),
    issue: z.int().nullish(),
    share: z.number().gt(0).lte(1).optional(),
    id: z.union([z.uuid(), z.int()]).optional(),
    email: z.email().optional(),
    at: z.iso.datetime().optional(),
    branch: z.string().startsWith("f").endsWith("x").optional(),
    level: z.literal([1, 2, "top"]).nullable().default(null),
    costs: z.record(z.string(), z.number()).optional(),
    votes: z.record(z.enum(["for", "against"]), z.boolean()).optional(),
    both: z.intersection(z.object({ a: z.string() }), z.object({ b: z.boolean() })).optional(),
    meta: z.looseObject({ by: z.string() }).optional(),
    detail: z.json().optional(),
    plan: task.optional(),
    steps: z.array(
      z.discriminatedUnion("action", [
        z.object({ action: z.literal("run"), argv: z.array(z.string()).min(1) }),
        z.object({ action: z.literal("edit"), path: z.string() }),
      ]),
    ),
  }),
};

const each = (values, map) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, map(value, name)]));
const result = process.argv.includes("verdicts")
  ? each(JSON.parse(readFileSync(0, "utf8")), (documents, name) => documents.map((d) => kinds[name].safeParse(JSON.parse(d)).success))
  : each(kinds, (kind) => ["draft-2020-12", "draft-7"].map((target) => z.toJSONSchema(kind, { target, io: "input" })));
console.log(JSON.stringify(result));
