// Thirty everyday models in zod 4. With no argument this prints their JSON Schemas. With "verdicts",
// it reads JSON texts by model from stdin, and prints why zod refuses each, or null.
import { readFileSync } from "node:fs";
import { z } from "zod";

const Sha = z.string().regex(/^[0-9a-f]{7,40}$/);
const Share = z.number().min(0).max(1);
const Severity = z.enum(["low", "medium", "high"]);

const BuildReport = z
  .object({
    status: z.enum(["success", "fail"]),
    summary: z.string().min(1).max(200).describe("What happened"),
    changedFiles: z.array(z.string()).default([]),
    commitMessage: z.string().nullish(),
  })
  .describe("What a build phase did");

const Finding = z
  .object({ path: z.string(), lines: z.tuple([z.int().positive(), z.int().positive()]), severity: Severity.default("low"), comment: z.string() })
  .meta({ id: "Finding" });

const Task = z.object({
  title: z.string(),
  done: z.boolean().default(false),
  get subtasks() {
    return z.array(Task).optional();
  },
});

const Filter = z.lazy(() =>
  z.union([
    z.object({ field: z.string(), equals: z.union([z.string(), z.number(), z.boolean()]) }),
    z.object({ all: z.array(Filter) }),
    z.object({ not: Filter }),
  ]),
);

const Commit = z.object({ sha: Sha, subject: z.string().max(72), authoredAt: z.iso.datetime({ offset: true }), author: z.email() });
const page = (item) => z.object({ items: z.array(item), nextCursor: z.string().nullable() });

const Settings = z.object({ theme: z.enum(["light", "dark"]), fontSize: z.number().int().min(8).max(32), token: z.string() });

const models = {
  answer_or_question: z.union([z.object({ answer: z.string() }), z.object({ question: z.string(), options: z.array(z.string()).default([]) })]),
  audit_entry: z.object({ actor: z.string() }).and(z.object({ at: z.iso.datetime(), ip: z.ipv4().optional() })),
  blame: z.object({ path: z.string(), authorByLine: z.record(z.int(), z.string()) }),
  bookmark: z.object({ url: z.url(), title: z.string().optional() }),
  booking: z.object({ id: z.uuid(), day: z.iso.date(), startsAt: z.iso.time(), length: z.iso.duration() }),
  build_report: BuildReport,
  cited_answer: z.object({
    answer: z.string(),
    sources: z
      .array(z.union([z.object({ path: z.string(), line: z.int().optional() }), z.object({ url: z.string().startsWith("https://") })]))
      .min(1)
      .max(5),
  }),
  code_review: z.object({ approved: z.boolean(), findings: z.array(Finding).default([]), confidence: Share }),
  command: z.object({ argv: z.tuple([z.enum(["git", "npm"])], z.string()), cwd: z.string().default(".") }),
  commit_page: page(Commit),
  contact: z.object({ name: z.string().nonempty(), email: z.email(), cc: z.array(z.email()).max(3).optional(), phone: z.e164().nullable() }),
  date_range: z.object({ from: z.int(), to: z.int() }).refine((range) => range.from <= range.to, "from must not be after to"),
  entities: z.object({ text: z.string(), spans: z.array(z.tuple([z.int(), z.int(), z.enum(["person", "place", "org"])])) }),
  environment: z.object({ image: z.string(), variables: z.record(z.string().regex(/^[A-Z_]+$/), z.string()) }),
  invoice: z.object({
    number: z.templateLiteral(["INV-", z.int()]),
    currency: z.string().length(3).default("EUR"),
    items: z.array(z.object({ description: z.string(), quantity: z.int().positive(), unitPrice: z.number().nonnegative() })).nonempty(),
    discountPercent: z.int().min(0).max(100).multipleOf(5).default(0),
  }),
  labels: z.object({ app: z.string(), replicas: z.int().default(1) }).catchall(z.string()),
  message: z.object({
    role: z.enum(["user", "assistant"]),
    content: z.union([
      z.string(),
      z.array(
        z.discriminatedUnion("type", [
          z.object({ type: z.literal("text"), text: z.string() }),
          z.object({ type: z.literal("image"), mediaType: z.literal(["image/png", "image/jpeg"]), data: z.base64() }),
        ]),
      ),
    ]),
  }),
  metrics: z.object({ run: z.string(), series: z.object({ unit: z.string() }).catchall(z.array(z.number())) }),
  next_step: z.object({
    thought: z.string(),
    step: z.union([
      z.object({ action: z.literal("run").default("run"), argv: z.array(z.string()).min(1) }),
      z.object({ action: z.literal("edit"), path: z.string(), patch: z.string() }),
    ]),
  }),
  probe: z.object({
    response: z.discriminatedUnion("status", [
      z.object({ status: z.literal(200), body: z.string() }),
      z.object({ status: z.literal([301, 302]), location: z.string() }),
      z.object({ status: z.literal(404) }),
    ]),
    seconds: z.number().positive(),
  }),
  pull_request: z.strictObject({ title: z.string(), head: z.string(), base: z.string().default("main"), closes: z.int().nullable().optional() }),
  query: z.object({ where: Filter.optional(), limit: z.int().min(1).max(100).default(20) }),
  ranking: z.object({ query: z.string(), hits: z.array(z.tuple([z.string(), Share, z.string().optional()])).readonly() }),
  settings_patch: Settings.omit({ token: true }).partial(),
  task: Task,
  test_run: BuildReport.extend({ passed: z.int().nonnegative(), failures: z.record(z.string(), Finding), shards: z.array(z.array(z.string())).optional() }),
  ticket: z.looseObject({
    id: z.union([z.int(), z.string()]),
    priority: z.enum({ Urgent: 0, Normal: 1, Later: 2 }),
    estimate: z.number().or(z.literal("unknown")),
  }),
  tool_result: z.discriminatedUnion("ok", [
    z.object({ ok: z.literal(true), value: z.string() }),
    z.object({ ok: z.literal(false), error: z.string(), retryable: z.boolean().default(false) }),
  ]),
  translations: z.object({ source: z.string(), byLanguage: z.record(z.string().min(2).max(5), z.string()) }),
  triage: z.object({ counts: z.record(Severity, z.int()), owners: z.partialRecord(z.enum(["frontend", "backend"]), z.array(z.string())) }),
};

function refusal(model, text) {
  const issues = model.safeParse(JSON.parse(text)).error?.issues;
  return issues ? [...new Set(issues.map((issue) => issue.code))].sort().join(" ") : null;
}

const each = (values, map) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, map(value, name)]));
const result = process.argv.includes("verdicts")
  ? each(JSON.parse(readFileSync(0, "utf8")), (texts, name) => texts.map((text) => refusal(models[name], text)))
  : each(models, (model) => z.toJSONSchema(model, { io: "input" }));
console.log(JSON.stringify(result));
