/** An automaton as a table from state and UTF-8 byte to state, filled in as texts call for it. */
import {withRoom} from '../columns/growth.js';
import type {Packed} from '../columns/variable-width.js';
import type {Automaton} from '../functions/automaton.js';
import type {Value} from '../types/type.js';
import {START, walkAll, walkEach} from './byte-walks.js';

/** What a text comes to. Each is also the state in which nothing more need be read. */
const UNTRIED = 0;
export const [IS_FALSE, IS_TRUE, IS_NULL, UNSURE] = [1, 2, 3, 4];
const FIRST = START >> 8;

const MAX_STATES = 16_384;
const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

export const outcomeOf = (answer: Value | undefined): number =>
  answer === undefined ? UNSURE : answer === null ? IS_NULL : answer ? IS_TRUE : IS_FALSE;

export class ByteTable {
  #next = new Int32Array(16 * 256);
  #outcomes = Uint8Array.of(UNTRIED, IS_FALSE, IS_TRUE, IS_NULL, UNSURE);
  /** `pending` is the start of a character whose other bytes are to come. */
  readonly #states: {state: unknown; pending: number[]}[] = new Array(FIRST);
  readonly #ids = new Map<unknown, number>();
  readonly #start: number;

  constructor(private readonly automaton: Automaton) {
    for (let id = 0; id < FIRST; id++) this.#next.fill(id << 8, id << 8, (id + 1) << 8);
    this.#start = this.#idOf(automaton.start) << 8;
  }

  #add(state: unknown, pending: number[], outcome = UNSURE): number {
    if (this.#states.length === MAX_STATES) return UNSURE;
    this.#next = withRoom(this.#next, (this.#states.length + 1) * 256);
    this.#outcomes = withRoom(this.#outcomes, this.#states.length + 1);
    this.#outcomes[this.#states.length] = outcome;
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
    for (let at = start; at < end && place >= START; at++) {
      const entry = place + bytes[at];
      if (this.#next[entry] === UNTRIED) {
        const id = this.#step(place >> 8, bytes[at]);
        this.#next[entry] = id << 8;
      }
      place = this.#next[entry];
    }
    return this.#outcomes[place >> 8];
  }

  /** Writes the outcome of each of `rows`, or else of every string, and gives a bit for each that may be among them. */
  run(strings: Packed, results: Uint8Array, rows?: Int32Array): number {
    if (this.#start !== START) return 1 << results.fill(this.#start >> 8)[0];
    const {bytes, offsets} = strings;
    const states = {next: this.#next, outcomes: this.#outcomes};
    let seen =
      rows || this.automaton.anchored ? walkEach(states, strings, results, rows) : walkAll(states, strings, results);
    for (
      let row = seen & (1 << UNTRIED) ? results.indexOf(UNTRIED) : -1;
      row >= 0;
      row = results.indexOf(UNTRIED, row)
    ) {
      results[row] = this.#learn(bytes, offsets[row], offsets[row + 1]);
      seen |= 1 << results[row];
    }
    return seen;
  }
}
