/** How alike two texts are, by their code points. It loads on demand. */
import {distance} from 'fastest-levenshtein';
import {WhereError} from '../predicate/diagnostics.js';
import {characters} from './characters.js';

/** `damerau` keeps a number for each pair of characters. */
const MAX_PAIRS = 25_000_000;

/** The same two texts with one UTF-16 unit for each character. */
function inUnits(a: string, b: string): string[] {
  if (typeof characters(a + b) === 'string') return [a, b];
  const units = new Map([...new Set(a + b)].map((character, i) => [character, String.fromCharCode(i)]));
  return [a, b].map(text => Array.from(text, character => units.get(character)).join(''));
}

export const levenshtein = (a: string, b: string): number => distance(...(inUnits(a, b) as [string, string]));

/** Lowrance and Wagner's, in which a pair that was swapped may be edited again. */
export function damerau(first: string, second: string): number {
  const [a, b] = inUnits(first, second);
  if (a.length * b.length > MAX_PAIRS)
    throw new WhereError('limit', `damerau_levenshtein takes texts whose lengths multiply to at most ${MAX_PAIRS}.`);
  const costs = Array.from({length: a.length + 1}, (_, i) => Int32Array.from({length: b.length + 1}, (_, j) => i + j));
  const lastRow = new Map<string, number>();
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1, lastColumn = 0; j <= b.length; j++) {
      const [k, l, isSame] = [lastRow.get(b[j - 1]) ?? 0, lastColumn, a[i - 1] === b[j - 1]];
      const swap = k > 0 && l > 0 ? costs[k - 1][l - 1] + (i - k) + (j - l) - 1 : Infinity;
      costs[i][j] = Math.min(costs[i - 1][j - 1] + Number(!isSame), costs[i][j - 1] + 1, costs[i - 1][j] + 1, swap);
      if (isSame) lastColumn = j;
    }
    lastRow.set(a[i - 1], i);
  }
  return costs[a.length][b.length];
}

export function hamming(first: string, second: string): number | null {
  const [a, b] = inUnits(first, second);
  return a && a.length === b.length ? a.split('').filter((unit, i) => unit !== b[i]).length : null;
}

export function jaccard(a: string, b: string): number | null {
  const all = new Set(a + b).size;
  return a && b ? (new Set(a).size + new Set(b).size - all) / all : null;
}

export function jaro(first: string, second: string): number {
  const [a, b] = inUnits(first, second);
  const reach = Math.max(0, Math.floor(Math.max(a.length, b.length) / 2) - 1);
  const isTaken = new Uint8Array(b.length);
  const matched: string[] = [];
  for (let i = 0; i < a.length; i++) {
    let j = Math.max(0, i - reach);
    const end = Math.min(i + reach + 1, b.length);
    while (j < end && (isTaken[j] || b[j] !== a[i])) j++;
    if (j < end) isTaken[j] = Math.sign(matched.push(a[i]));
  }
  const count = matched.length;
  const inOrder = b.split('').filter((_, j) => isTaken[j]);
  const swaps = Math.floor(inOrder.filter((unit, i) => unit !== matched[i]).length / 2);
  return count === 0 ? 0 : (count / a.length + count / b.length + (count - swaps) / count) / 3;
}

export function jaroWinkler(first: string, second: string): number {
  const [a, b] = inUnits(first, second);
  const similarity = jaro(a, b);
  let prefix = 0;
  while (prefix < Math.min(4, a.length) && a[prefix] === b[prefix]) prefix++;
  return similarity > 0.7 ? similarity + prefix * 0.1 * (1 - similarity) : similarity;
}
