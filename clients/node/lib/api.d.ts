/**
 * Runs envgen's correction loop round an agent of your own. The envgen program keeps a phase's
 * state and gives every verdict. This package only calls it.
 * @module
 */

/** envgen could not take a step: a bad spec, no git repository, or a phase that has ended. */
export class EnvgenError extends Error {}

/** Returns the program to run: $ENVGEN, or else the one installed with this package. */
export function program(): string;

/** A problem of a reply, or a repair that was made to it. The code is stable. */
export interface Note {
  path: string;
  code: string;
  message: string;
}

/** A kind of a generated package, such as buildKind, or what untypedKind returns. */
export interface Kind<T> {
  readonly name: string;
  decode(json: string): { ok: true; envelope: T } | { ok: false; errors: Note[] };
}

/** Returns a kind with no generated code. A spec's only kind needs no name. */
export function untypedKind(name?: string): Kind<Record<string, unknown>>;

/** The flags of envgen phase begin. */
export interface Options {
  /** The worktree. The default is the current folder. */
  dir?: string;
  /** The default is envgen.yaml in the current folder. */
  spec?: string;
  trace?: string;
  name?: string;
  /** Globs in place of the kind's. With none, the agent may write nothing. */
  writes?: readonly string[];
  envelopeRetries?: number;
  gateRetries?: number;
  /** Any other flags, as they are typed. */
  flags?: readonly string[];
}

/** What to send to the agent: the request in turn 1, and after that a correction. */
export interface Turn {
  prompt: string;
  /** The snippet for the system prompt, which most contracts leave empty. */
  system: string;
  number: number;
}

/** An agent's reply, with what it spent, for the trace and the budgets. */
export interface Reply {
  text: string;
  session?: string;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** One thing that a gate looked at. A warning is ok, and worth a person's look. */
export interface Check {
  item: string;
  ok: boolean;
  note: string;
  warning?: boolean;
}

/** What phase turn prints beside the verdict. */
export interface Evidence {
  phase: string;
  /** Why the phase ended, such as passed or gates_failed. It is empty while the phase goes on. */
  reason: string;
  message: string;
  /** What to send to the agent next, unless the phase is done. */
  correction: string;
  claims_success: boolean;
  turns: number;
  problems: Note[];
  repairs: Note[];
  gates: { gate: string; passed: boolean; checks: Check[] }[];
  /** The changes outside the write boundary. If one was reverted, kept is where its copy is. */
  boundary: { path: string; reverted: boolean; note: string; kept?: string }[];
  warnings: { path: string; note: string; kept?: string }[];
  usage: { input_tokens?: number; output_tokens?: number; cost_usd?: number; unknown?: boolean };
}

/**
 * The verdict on a turn, and once done is set, on the phase. With ok, the agent claimed success and
 * the gates confirmed it. Without, an envelope is only a claim.
 */
export type Result<T> = Evidence & ({ ok: true; done: true; envelope: T } | { ok: false; done: boolean; envelope: T | null });

/** A phase that has begun. Its state is on disk, so its id and dir reopen it in any process. */
export class Phase<T> {
  constructor(kind: Kind<T>, id: string, dir?: string);
  readonly id: string;
  readonly dir: string;
  /** The first prompt and the system prompt's snippet, if begin returned this phase. */
  readonly prompt: string;
  readonly system: string;
  /** Whether a step of this object has ended the phase. */
  readonly done: boolean;
  /** Judges a reply. With the turn's number, a call that is repeated judges nothing twice. */
  turn(reply: string | Reply, options?: { number?: number }): Promise<Result<T>>;
  /** Ends the phase as canceled, and enforces its write boundary. */
  abort(message?: string): Promise<Result<T>>;
}

/** Takes a snapshot of the worktree, and returns the phase with its first prompt. */
export function begin<T>(kind: Kind<T>, request: string, options?: Options): Promise<Phase<T>>;

/**
 * Sends the request and then each correction to agent, until the phase is done. The agent must keep
 * its conversation from one turn to the next. If it throws, the phase is aborted and the error goes
 * on to the caller.
 */
export function run<T>(
  kind: Kind<T>,
  request: string,
  agent: (turn: Turn) => string | Reply | Promise<string | Reply>,
  options?: Options,
): Promise<Result<T>>;
