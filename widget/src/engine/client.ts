// The browser's end of a question: it is sent in pieces, polled until it is answered, and then forgotten.

import {Table} from '../../../src/columns/table.js';
import {sleep, unlessAborted} from '../../../src/signals/waiting.js';
import type {Value} from '../../../src/types/type.js';
import {type Decode, fetchIntact} from '../wire/chunks.js';
import {sentJson} from '../wire/held-params.js';
import type {EngineInfo, Manifest} from '../wire/protocol.js';
import type {Part, Wire} from '../wire/wire.js';
import type {Precedence, Urgency} from './precedence.js';
import type {Question} from './questions.js';

/** A table in an engine, and the way to it. */
export interface EngineLink extends EngineInfo {
  manifest: Manifest;
  wire: Wire;
  decompress: Decode;
}

/** The same, for one view. */
export interface EngineTable extends EngineLink {
  precedence: Precedence;
}

export interface QueryControl {
  /** Aborting it stops the engine's query. */
  signal: AbortSignal;
  onProgress?(share: number | undefined): void;
  /** By default, `needed`. */
  urgency?: Urgency;
}

/** Escaped once more, a piece still fits in a message. */
const PIECE_CHARS = 200_000;
/** The kernel does not wait in a poll for a query in the background, so the page does. */
const BACKGROUND_MS = 100;

/**
 * Each poll repaints the page, on cores that the engine may need. So where the kernel can say that an answer is ready,
 * polls only follow the progress. Elsewhere they add at most a thirtieth to the time that an answer takes.
 */
const pauseAfter = (ms: number, hearsReady: boolean): number =>
  hearsReady ? Math.min(4 * ms, 1500) : Math.min(ms / 30, 500);

/** In ASCII, so that it can be cut anywhere. */
const textOf = (question: Question): string =>
  sentJson(question).replace(/[\u0080-\uffff]/g, char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The kernel keeps the answer until `forget` is called. */
export async function openQuery(
  {wire, manifest, precedence}: EngineTable,
  question: Question,
  {signal, onProgress, urgency = 'needed'}: QueryControl
): Promise<Part & {forget(): void}> {
  signal.throwIfAborted();
  const background = urgency === 'background';
  const named = {table: manifest.id, id: Math.random().toString(36).slice(2), ...(background && {background})};
  const forget = (): void => void wire.pull({type: 'forget', ...named}).catch(() => {});
  const began = performance.now();
  const text = textOf(question);
  const pieces = Math.ceil(text.length / PIECE_CHARS);
  const send = (piece: number): Promise<Part> =>
    wire.pull({type: 'ask', ...named, piece, pieces, text: text.slice(piece * PIECE_CHARS, (piece + 1) * PIECE_CHARS)});
  signal.addEventListener('abort', forget);
  const ready = new Promise<void>(resolve => wire.onReady.set(named.id, resolve));
  const answered = async (): Promise<Part> => {
    let reply = await send(0);
    for (let piece = 1; piece < pieces; piece++) reply = await send(piece);
    while (reply.header.running) {
      signal.throwIfAborted();
      onProgress?.(reply.header.progress ?? undefined);
      const pause = Math.max(pauseAfter(performance.now() - began, wire.hearsReady), background ? BACKGROUND_MS : 0);
      await Promise.race([sleep(pause, signal), ready]);
      signal.throwIfAborted();
      reply = await wire.pull({type: 'poll', ...named, part: 0});
    }
    return reply;
  };
  const leave = precedence.enter(urgency);
  try {
    const reply = await unlessAborted(answered(), signal).finally(leave);
    const {bytes} = await fetchIntact(part => wire.pull({type: 'poll', ...named, part}), reply);
    signal.throwIfAborted();
    return {header: reply.header, bytes, forget};
  } catch (error) {
    forget();
    throw error;
  } finally {
    wire.onReady.delete(named.id);
    signal.removeEventListener('abort', forget);
  }
}

/** The answer's columns. */
export async function ask<Item = number>(
  table: EngineTable,
  question: Question,
  control: QueryControl
): Promise<Item[][]> {
  const {bytes, forget} = await openQuery(table, question, control);
  forget();
  return Table.from(bytes).columns.map(column => column.values(0, column.length) as Value[] as Item[]);
}
