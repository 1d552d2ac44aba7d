// The messages between a browser and the kernel. docs/wire.md says how they are used.

/** What the kernel says of its table. It is widget state; the rows are not. */
export interface Manifest {
  /** Stays the same while rows are only appended. */
  id: string;
  rows: number;
  /** The rows that it had before any were appended. */
  firstRows?: number;
  /** Rows at which a chunk ends, in order. One also ends at `rows`. */
  cuts: readonly number[];
  /** It is small, so every column should be fetched. */
  whole: boolean;
  /** Each column that has no Arrow form, and why. */
  problems: readonly (readonly [name: string, reason: string])[];
  /** The declared types, as an Arrow IPC message. */
  schema: ArrayBufferView;
  /** Present if `schema` leaves out metadata that has values of rows. It is pulled like a large parameter. */
  wholeSchema?: {held: string};
  /** The name of the notebook's variable that held the data, if one did. */
  variable?: string;
  /** Present if the rows stay in an engine. None can then be pulled under this `id`. */
  engine?: EngineInfo;
}

export interface EngineInfo {
  name: string;
  /** The most rows that an answer may have. */
  budget: number;
  /** Why there can be no slice. */
  unordered: string | null;
  /** Any query holds up all others, so none may run in the background. */
  runsAlone?: boolean;
}

/** Of a question to an engine, which is JSON in numbered pieces. `id` is the browser's name for it. */
export type EnginePull = {table: string; id: string; background?: true} & (
  | {type: 'ask'; text: string; piece: number; pieces: number}
  | {type: 'poll'; part: number}
  | {type: 'forget'}
);

export interface Pull {
  type: 'pull';
  table: string;
  column: string;
  /** Of a nested column, the parts that are wanted, each as its fields and keys. By default, all. */
  paths?: readonly (readonly string[])[];
  /** It may be rounded, since it is only drawn. */
  drawn: boolean;
  start: number;
  end: number;
  part: number;
}

/** Asks for one of the view's own modules, gzipped, in a host that serves no files. */
export interface CodePull {
  type: 'code';
  name: string;
}

/** Asks for the JSON of a large parameter, which the state has as `{held: digest}`. */
export interface ParamPull {
  type: 'param';
  digest: string;
  part: number;
}

export type AnyPull = Pull | CodePull | ParamPull | EnginePull;

/** A part of a chunk. The parts, joined, are an Arrow IPC stream of one column. */
export interface ChunkHeader {
  parts: number;
  compressed: boolean;
  /** Of the joined parts: their length plus their 32-bit words, modulo 2^32. */
  checksum?: number;
  /** No chunk of this column is rounded. */
  exact: boolean;
  /** The values are uint32 steps from `offset`. The greatest uint32 stands for no value. */
  fixed?: {offset: number; step: number};
  extent?: [number, number] | null;
  /** A question has no answer yet. */
  running?: boolean;
  progress?: number | null;
  /** An aggregate by steps has more rows than were asked for, so none is sent. */
  isTooLarge?: boolean;
  /** Of the rows that a question found, which can now be pulled. The bytes are their schema. */
  manifest?: Omit<Manifest, 'schema'>;
}

/** Some of a widget's state, by key. */
export type State = Record<string, unknown>;

/** All that a page has changed and not seen confirmed. A long one comes as pieces of its JSON, each in a buffer. */
export type Edit = {
  type: 'edit';
  client: string;
  /** For each key, the number of the edit that last set it. */
  serials: Record<string, number>;
  /** Another edit is in flight, so the kernel need not take this one until something else is about to run. */
  ahead: boolean;
} & ({state: State} | {at: number; size: number});

/** Every page that shows the widget hears every reply, so a reply names the page that asked. */
export interface Envelope {
  client: string;
  serial: number;
}

export type Request = (AnyPull | {type: 'ping'}) & Envelope;
export type Reply =
  | ((({type: 'chunk'} & ChunkHeader) | {type: 'pong'} | Refusal) & Envelope)
  | {type: 'ready'; id: string}
  | PrintRequest;

/** The kernel asks a page for a PNG, which comes back as `picture` messages. */
export interface PrintRequest {
  type: 'print';
  id: string;
  options: object;
}

/** `dropped` is set if the kernel has freed the rows that a question found. */
export interface Refusal {
  type: 'refused';
  reason: string;
  dropped?: boolean;
}

/** Leaves room in 512 KiB for the envelope. */
export const MAX_UPWARD_BYTES = 480 << 10;
