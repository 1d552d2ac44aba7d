/** An automaton as a table from state and UTF-8 byte to state, filled in as texts call for it. */
import {BLOCK_ROWS} from '../../columns/storage.js';
import type {Packed} from '../../columns/variable-width.js';
import type {Automaton} from '../../functions/automaton.js';
import type {Value} from '../../types/type.js';
import {heap, resident} from '../../wasm/memory.js';
import {FINAL, IS_FALSE, IS_NULL, IS_TRUE, OUTCOME, UNSURE, UNTRIED, walk} from './walks.js';

const MAX_STATES = 16_384;
/** Past this share of rows that may hold the needle, searching for it first saves nothing. */
const MAX_SHARE = 1 / 4;

const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

export const outcomeOf = (answer: Value | undefined): number =>
  answer === undefined ? UNSURE : answer === null ? IS_NULL : answer ? IS_TRUE : IS_FALSE;

/** States 1 to 5 are those in which nothing more need be read, and lead to themselves. */
const finalPlace = (outcome: number): number => ((outcome + 1) << 10) | FINAL | outcome;
const untried = (states: number): Int32Array => new Int32Array(states * 256).fill(finalPlace(UNTRIED));

export class ByteTable {
  #next = untried(16);
  /** `pending` is the start of a character whose other bytes are to come. */
  readonly #states: {state: unknown; pending: number[]}[] = new Array(UNSURE + 2);
  readonly #places = new Map<unknown, number>();
  readonly #start: number;
  #needle: Uint8Array | undefined;

  constructor(private readonly automaton: Automaton) {
    const {start, anchored, needs} = automaton;
    for (let id = 1; id < this.#states.length; id++) this.#next.fill(finalPlace(id - 1), id << 8, (id + 1) << 8);
    const outcome = start === undefined ? UNSURE : outcomeOf(automaton.answer(start));
    this.#start = start === undefined || automaton.settled(start) ? finalPlace(outcome) : outcome;
    this.#states[0] = {state: start, pending: []};
    this.#places.set(start, this.#start);
    const longest = needs?.reduce((a, b) => (b.length > a.length ? b : a), '');
    if (longest && !anchored) this.#needle = new TextEncoder().encode(longest);
  }

  #add(state: unknown, pending: number[], outcome = UNSURE): number {
    const id = this.#states.length;
    if (id === MAX_STATES) return finalPlace(UNSURE);
    if (id * 256 === this.#next.length) {
      const larger = untried(2 * id);
      larger.set(this.#next);
      this.#next = larger;
    }
    this.#states.push({state, pending});
    return (id << 10) | outcome;
  }

  #placeOf(state: unknown): number {
    if (state === undefined) return finalPlace(UNSURE);
    let place = this.#places.get(state);
    if (place !== undefined) return place;
    const outcome = outcomeOf(this.automaton.answer(state));
    if (this.automaton.settled(state)) return finalPlace(outcome);
    place = this.#add(state, [], outcome);
    if (!(place & FINAL)) this.#places.set(state, place);
    return place;
  }

  #step(id: number, byte: number): number {
    const {state, pending} = this.#states[id];
    const bytes = [...pending, byte];
    if (bytes.length < Math.clz32(~bytes[0] << 24)) return this.#add(state, bytes);
    const character = bytes[0] < 128 ? String.fromCharCode(byte) : decoder.decode(Uint8Array.from(bytes));
    return character.includes('\ufffd') ? finalPlace(UNSURE) : this.#placeOf(this.automaton.step(state, character));
  }

  #learn(bytes: Uint8Array, start: number, end: number): number {
    let place = this.#start;
    for (let at = start; at < end && !(place & FINAL); at++) {
      const entry = ((place >> 10) << 8) + bytes[at];
      if (this.#next[entry] === finalPlace(UNTRIED)) {
        const learnt = this.#step(place >> 10, bytes[at]);
        this.#next[entry] = learnt;
        heap().words[resident(this.#next) / 4 + entry] = learnt;
      }
      place = this.#next[entry];
    }
    return place & OUTCOME;
  }

  /** Writes the outcome of each string, and gives a bit for each that may be among them. */
  run(strings: Packed, results: Uint8Array): number {
    if (this.#start & FINAL) return 1 << results.fill(this.#start & OUTCOME)[0];
    const {bytes, offsets} = strings;
    const how = this.#needle ?? (this.automaton.anchored ? 'each' : 'all');
    let {seen, found} = walk({next: this.#next, start: this.#start}, strings, results, how);
    if (found > BLOCK_ROWS * MAX_SHARE) this.#needle = undefined;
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
