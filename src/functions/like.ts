/** LIKE patterns. Nothing here backtracks. */
import type {Automaton} from './automaton.js';
import {characters} from './characters.js';

/** The characters between two `%`; null stands for `_`. */
export type Segment = (string | null)[];

/** Gives the reason in place of the segments if the pattern is malformed. */
export function segmentsOf(pattern: string, escapeMark = ''): Segment[] | string {
  if (escapeMark.length > 1 || escapeMark > '\x7f') return 'ESCAPE takes one ASCII character';
  const segments: Segment[] = [[]];
  let escaped = false;
  for (const character of pattern) {
    const special: boolean = !escaped;
    escaped = special && character === escapeMark;
    if (escaped) continue;
    if (special && character === '%') segments.push([]);
    else segments[segments.length - 1].push(special && character === '_' ? null : character);
  }
  return escaped ? 'it ends with the escape character' : segments;
}

/** Each middle segment is taken at its first fit, which is never worse than a later one, so nothing backtracks. */
export function segmentMatcher(segments: Segment[]): (text: string) => boolean {
  const [first, last] = [segments[0], segments[segments.length - 1]];
  const middle = segments.slice(1, -1);
  const whole = segments.length === 1;
  if (!segments.some(segment => segment.includes(null))) {
    const [head, tail, ...parts] = [first, last, ...middle].map(segment => segment.join(''));
    if (whole) return text => text === head;
    return text => {
      if ((head !== '' && !text.startsWith(head)) || (tail !== '' && !text.endsWith(tail))) return false;
      let at = head.length;
      for (const part of parts) {
        at = text.indexOf(part, at);
        if (at < 0) return false;
        at += part.length;
      }
      return at <= text.length - tail.length;
    };
  }
  return text => {
    const all = characters(text);
    const fits = (segment: Segment, at: number): boolean =>
      segment.every((wanted, i) => wanted === null || wanted === all[at + i]);
    const end = all.length - last.length;
    if (whole) return end === 0 && fits(first, 0);
    let at = first.length;
    for (const segment of middle) {
      while (at <= end && !fits(segment, at)) at++;
      at += segment.length;
    }
    return at <= end && fits(first, 0) && fits(last, end);
  };
}

/** A state has a bit for each character, so a longer pattern is matched by `segmentMatcher` alone. */
const MAX_AUTOMATON = 1000;

/** Bit `i` of a state is set if the text so far can have matched the pattern's first `i` characters. */
export function likeAutomaton(segments: Segment[]): Automaton<bigint> | undefined {
  if (segments.flat().length > MAX_AUTOMATON) return undefined;
  const places = new Map<string | null, bigint>();
  let [end, waits] = [1n, 0n];
  for (const [i, segment] of segments.entries()) {
    if (i > 0) waits |= end;
    for (const character of segment) {
      places.set(character, (places.get(character) ?? 0n) | end);
      end <<= 1n;
    }
  }
  const fits = (character: string): bigint => (places.get(character) ?? 0n) | (places.get(null) ?? 0n);
  const runs = segments.flatMap(segment =>
    segment
      .map(character => character ?? '\0')
      .join('')
      .split('\0')
  );
  return {
    start: 1n,
    anchored: runs[0] !== '',
    needs: runs,
    step: (state, character) => ((state & fits(character)) << 1n) | (state & waits),
    answer: state => (state & end) !== 0n,
    settled: state => state === 0n || (state & end & waits) !== 0n
  };
}
