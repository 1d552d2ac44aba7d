/**
 * An RE2 program as a Java pattern, where Java runs it safely. Java backtracks, which on some patterns takes
 * exponential time, and it recurses on a repeated group, which on long text overflows an executor's stack.
 */
import * as R from './regex-program.js';

const MAX_WAYS = 200;
const MAX_STEPS = 2000;
/** Java tests a class's ranges by recursion too. */
const MAX_RANGES = 1000;

const WORD = '[0-9A-Za-z_]';
const ASSERTIONS: Record<number, string> = {
  [R.LINE_START]: '(?<![^\\n])',
  [R.LINE_END]: '(?![^\\n])',
  [R.TEXT_START]: '^',
  [R.TEXT_END]: '\\z',
  [R.BOUNDARY]: `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`,
  [R.NO_BOUNDARY]: `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}|[\\x{dc00}-\\x{dfff}]))`
};

class Unsafe extends Error {}

const overlap = (a: R.Ranges, b: R.Ranges): boolean => a.some(x => b.some(y => x[0] <= y[1] && y[0] <= x[1]));

/** The steps that read a character or match, reached from this one without reading any. */
function firstSteps({steps}: R.Program, from: number): R.Step[] {
  const seen = new Set([from]);
  for (const at of seen) {
    const step = steps[at];
    if (step.kind === 'either') seen.add(step.next).add(step.other);
    else if (step.kind === 'assert') seen.add(step.next);
  }
  return [...seen].map(at => steps[at]).filter(({kind}) => kind === 'character' || kind === 'match');
}

class Writer {
  /** Repeats that may have to give characters back. Each multiplies the time by the text's length. */
  #hesitant = 0;
  #ways = 1;
  readonly #after = new Map<number, number[]>();
  readonly #open = new Set<number>();

  constructor(private readonly program: R.Program) {}

  /** The repeat of one class that starts here, if one does. */
  #repeatAt(at: number): {ranges: R.Ranges; next: number} | undefined {
    const step = this.program.steps[at];
    if (step.kind !== 'either') return undefined;
    for (const [inside, next] of [
      [step.next, step.other],
      [step.other, step.next]
    ]) {
      const body = this.program.steps[inside];
      if (body.kind === 'character' && body.next === at) return {ranges: body.ranges, next};
    }
    return undefined;
  }

  /** The steps on every way from this one to the end, in order. */
  #unavoidable(at: number): number[] {
    const known = this.#after.get(at);
    if (known) return known;
    if (this.#open.has(at)) throw new Unsafe();
    this.#open.add(at);
    const step = this.#repeatAt(at) ?? this.program.steps[at];
    let rest = 'next' in step ? this.#unavoidable(step.next) : [];
    if ('other' in step) {
      const others = new Set(this.#unavoidable(step.other));
      rest = rest.filter(later => others.has(later));
    }
    this.#after.set(at, [at, ...rest]);
    return [at, ...rest];
  }

  #clash(ranges: R.Ranges, next: number): boolean {
    return firstSteps(this.program, next).some(step => step.kind === 'character' && overlap(step.ranges, ranges));
  }

  write(from: number, until?: number): string {
    const path = this.#unavoidable(from);
    let text = '';
    for (const [i, at] of path.entries()) {
      if (at === until) break;
      const step = this.program.steps[at];
      const repeat = this.#repeatAt(at);
      if (repeat) {
        if (this.#clash(repeat.ranges, repeat.next) && ++this.#hesitant > 1) throw new Unsafe();
        text += `${R.javaClass(repeat.ranges)}*`;
      } else if (step.kind === 'either') {
        const firsts = firstSteps(this.program, step.next);
        const isClear = firsts.every(first => first.kind !== 'character' || !this.#clash(first.ranges, step.other));
        const others = firstSteps(this.program, step.other);
        if (!isClear || [firsts, others].every(steps => steps.some(({kind}) => kind === 'match'))) this.#ways *= 2;
        if (this.#ways > MAX_WAYS) throw new Unsafe();
        text += `(?:${this.write(step.next, path[i + 1])}|${this.write(step.other, path[i + 1])})`;
      } else if (step.kind === 'character') {
        if (step.ranges.length > MAX_RANGES) throw new Unsafe();
        text += R.javaClass(step.ranges);
      } else if (step.kind !== 'match') text += step.kind === 'assert' ? ASSERTIONS[step.wants] : '(?!)';
      if (text.length > 100 * MAX_STEPS) throw new Unsafe();
    }
    return text;
  }
}

export function javaRegex(program: R.Program): string | undefined {
  if (program.steps.length > MAX_STEPS) return undefined;
  try {
    return new Writer(program).write(program.start);
  } catch (error) {
    if (error instanceof Unsafe) return undefined;
    throw error;
  }
}
