/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** One reason for a refusal. */
export interface Problem {
  /** The place in the document, such as findings[2].met. It is empty for the whole. */
  path: string;
  /** Stable, for programs. */
  code: string;
  /** For people and agents. */
  message: string;
}

/** One slip in a reply that was read as what it could only have meant. */
export interface Repair {
  path: string;
  code: string;
  message: string;
}

/** A valid envelope, with its defaults filled in. */
export interface Accepted<T> {
  ok: true;
  envelope: T;
  repairs: Repair[];
}

/** Why there is no envelope. */
export interface Refused {
  ok: false;
  reason: "no_json" | "cut_off" | "syntax" | "shape" | "limit" | "version";
  errors: Problem[];
  /** How many problems there are past the first hundred. */
  omitted: number;
}

export type Result<T> = Accepted<T> | Refused;

export interface Options {
  /** With false, a reply that would need a repair is refused. */
  repair?: boolean;
  /** Says that the agent's turn ended early. The reply is then refused whatever it holds. */
  cutShort?: boolean;
  /** The size, in UTF-8, past which a text is refused unread. The default is 16 MiB. */
  maxBytes?: number;
  /** How deep objects and lists may nest, from 1 to 512. The default is 256. */
  maxDepth?: number;
}

/** One kind of envelope. */
export interface Kind<T> {
  readonly name: string;
  readonly doc: string;
  /** The valid document that the prompt shows, as JSON. */
  readonly example: string;
  /** The text that tells an agent how to end its turn. */
  readonly prompt: string;
  /** The snippet for every turn of a last_json_fence contract. It is empty for others. */
  readonly systemPrompt: string;
  /** Reads an agent's reply: its last top-level JSON object, repaired and validated. */
  parse(reply: string, options?: Options): Result<T>;
  /** Reads one JSON document exactly as the schema says. */
  decode(json: string, options?: Options): Result<T>;
  /** Checks a value exactly as the schema says. The envelope is a copy. */
  validate(value: unknown, options?: Pick<Options, "maxDepth">): Result<T>;
  /** Words the message that asks the agent for the envelope again. */
  correction(refused: Refused): string;
  /** Reports whether the envelope is valid and passes the contract's self_report test. */
  claimsSuccess(envelope: T): boolean;
}
