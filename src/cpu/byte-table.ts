/** An automaton as a table from state and UTF-8 byte to state, filled in as texts call for it. */
import {withRoom} from '../columns/growth.js';
import type {Packed} from '../columns/variable-width.js';
import type {Automaton} from '../functions/automaton.js';
import type {Value} from '../types/type.js';

/** What a text comes to. Each is also the state in which nothing more need be read. */
const UNTRIED = 0;
export const [IS_FALSE, IS_TRUE, IS_NULL, UNSURE] = [1, 2, 3, 4];
const FIRST = 5;

const MAX_STATES = 16_384;
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

export const outcomeOf = (answer: Value | undefined): number =>
  answer === undefined ? UNSURE : answer === null ? IS_NULL : answer ? IS_TRUE : IS_FALSE;

export class ByteTable {
  /** 256 entries for each state, each the place of the next state's entries. */
  #next = new Int32Array(16 * 256);
  readonly #outcomes = [UNSURE, IS_FALSE, IS_TRUE, IS_NULL, UNSURE];
  /** `pending` is the start of a character whose other bytes are to come. */
  readonly #states: {state: unknown; pending: number[]}[] = new Array(FIRST);
  readonly #ids = new Map<unknown, number>();
  readonly #start: number;

  constructor(private readonly automaton: Automaton) {
    this.#start = this.#idOf(automaton.start) << 8;
  }

  #add(state: unknown, pending: number[], outcome = UNSURE): number {
    if (this.#states.length === MAX_STATES) return UNSURE;
    this.#next = withRoom(this.#next, (this.#states.length + 1) * 256);
    this.#outcomes.push(outcome);
    return this.#states.push({state, pending}) - 1;
  }

  #idOf(state: unknown): number {
    if (state === undefined) return UNSURE;
    let id = this.#ids.get(state);
    if (id !== undefined) return id;
    const outcome = outcomeOf(this.automaton.answer(state));
    if (this.automaton.settled(state)) return outcome;
    id = this.#add(state, [], outcome);
    if (id !== UNSURE) this.#ids.set(state, id);
    return id;
  }

  #step(id: number, byte: number): number {
    const {state, pending} = this.#states[id];
    const bytes = [...pending, byte];
    if (bytes.length < Math.clz32(~bytes[0] << 24)) return this.#add(state, bytes);
    const character = bytes[0] < 128 ? String.fromCharCode(byte) : decoder.decode(Uint8Array.from(bytes));
    return character.includes('\ufffd') ? UNSURE : this.#idOf(this.automaton.step(state, character));
  }

  #learn(bytes: Uint8Array, start: number, end: number): number {
    let place = this.#start;
    for (let at = start; at < end && place >= FIRST << 8; at++) {
      const entry = place + bytes[at];
      if (this.#next[entry] === UNTRIED) {
        const id = this.#step(place >> 8, bytes[at]);
        this.#next[entry] = id << 8;
      }
      place = this.#next[entry];
    }
    return this.#outcomes[place >> 8];
  }

  /** Writes the outcome of each of `rows`, or else of every string, from `out[first]` on. */
  run({bytes, offsets}: Packed, rows: Int32Array | undefined, out: Uint8Array, first: number): void {
    const start = this.#start;
    const outcomes = this.#outcomes;
    let next = this.#next;
    for (let i = 0, count = rows ? rows.length : offsets.length - 1; i < count; i++) {
      const row = rows ? rows[i] : i;
      const end = offsets[row + 1];
      let place = start;
      for (let at = offsets[row]; place >= FIRST << 8 && at < end; at++) place = next[(place + bytes[at]) | 0];
      if (place === UNTRIED) {
        out[first + row] = this.#learn(bytes, offsets[row], end);
        next = this.#next;
      } else out[first + row] = outcomes[place >> 8];
    }
  }
}
