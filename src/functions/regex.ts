/** Regular expressions, by re2js, which takes linear time. */
import type {RE2JS} from 're2js';
import {OnDemand} from '../types/on-demand.js';
import type {Automaton} from './automaton.js';

export const RE2 = new OnDemand('regular expressions', () => import('re2js'));

/** Gives the reason in place of an expression if the pattern is malformed. */
export function compileRegex(pattern: string, options = ''): RE2JS | string {
  if (/[^cilmnps]/.test(options)) return 'the options are c, i, l, m, n, p and s';
  const {RE2JS} = RE2.get();
  const last = (letters: RegExp): string | undefined => options.match(letters)?.pop();
  const flags = (last(/[ci]/g) === 'i' ? RE2JS.CASE_INSENSITIVE : 0) | (last(/[mnps]/g) === 's' ? RE2JS.DOTALL : 0);
  try {
    return RE2JS.compile(options.includes('l') ? RE2JS.quote(pattern) : pattern, flags);
  } catch (error) {
    return (error as Error).message.replace('error parsing regexp: ', '');
  }
}

// re2js declares its DFA but does not document it, which is why package.json names one version.
const [UNANCHORED, ANCHORED, BEGIN_TEXT, END_TEXT, ALL_OF] = [0, 1, 4, -1, 2];

interface State {
  /** Whether a match ended before the last character. */
  isMatch: boolean;
  nfaStates: number[];
}

interface Prefilter {
  type: number;
  str: string;
  subs: Prefilter[];
}

const literalsOf = ({type, str, subs}: Prefilter): string[] => (type === ALL_OF ? subs.flatMap(literalsOf) : [str]);

/** The library's own DFA, one step at a time. */
export function regexAutomaton(regex: RE2JS, whole: boolean): Automaton<State> {
  const {dfa, cond, prefilter} = regex.re2();
  const anchor = whole || cond & BEGIN_TEXT ? ANCHORED : UNANCHORED;
  const isFound = (state: State): boolean => !whole && state.isMatch;
  return {
    anchored: anchor === ANCHORED,
    needs: prefilter ? literalsOf(prefilter) : undefined,
    start: dfa.start({context: () => BEGIN_TEXT}, 0) ?? undefined,
    step(state, character) {
      const point = character.codePointAt(0);
      return dfa.step(state, dfa.runeClass(point), point, anchor) ?? undefined;
    },
    answer: state => isFound(state) || dfa.step(state, dfa.numClasses, END_TEXT, anchor)?.isMatch,
    settled: state => isFound(state) || (state.nfaStates.length === 0 && anchor === ANCHORED)
  };
}
