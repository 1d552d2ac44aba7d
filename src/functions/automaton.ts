import type {Value} from '../types/type.js';

/** A test of text that reads one character at a time, so that it can be tabulated and run on bytes. */
export interface Automaton<State = unknown> {
  /** States are told apart as a Map's keys are. */
  start: State;
  /** Most texts are settled by their first few characters. */
  anchored: boolean;
  /** The answer is FALSE unless each of these occurs in the text, in some ASCII case. */
  needs?: readonly string[];
  /** Undefined if it cannot go on, and the text must be tested whole. */
  step(state: State, character: string): State | undefined;
  /** The answer for text that ends here, or undefined likewise. */
  answer(state: State): Value | undefined;
  /** Whether no further character can change the answer. */
  settled(state: State): boolean;
}

/**
 * For a test whose answer is settled once the text read so far begins none of `texts`, as with `=`, `<` and IN.
 * The state is that text.
 */
export function prefixAutomaton(texts: readonly string[], answer: (text: string) => Value): Automaton<string> {
  const sorted = texts.toSorted();
  function beginsNone(prefix: string): boolean {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < prefix) low = middle + 1;
      else high = middle;
    }
    return !sorted[low]?.startsWith(prefix);
  }
  return {start: '', anchored: true, step: (prefix, character) => prefix + character, answer, settled: beginsNone};
}

/** Reads each character through `recase`, which is `lower` or `upper`. */
export function recased<State>(inner: Automaton<State>, recase: (character: string) => string): Automaton<State> {
  return {
    ...inner,
    // Letters outside ASCII become these, as the Kelvin sign becomes k.
    needs: inner.needs?.flatMap(part => part.split(/[iks]|[^ -~]/i)),
    step: (state, character) => inner.step(state, recase(character))
  };
}
