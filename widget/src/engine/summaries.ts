// What scales, controls and charts need to know of a whole column in an engine. Each is asked for once.
import type {Summaries} from '../../../src/data/provider.js';
import {format} from '../../../src/dialect/format.js';
import type {Expr} from '../../../src/predicate/expr.js';
import type {Classing} from '../../../src/scales/classes.js';
import {wallClock} from '../../../src/scales/clock.js';
import type {Basis} from '../../../src/scales/fit.js';
import type {Category} from '../../../src/scales/sample.js';
import type {Spread} from '../../../src/scales/stops.js';
import type {Subject} from '../../../src/spec/channels.js';
import {isContinuous} from '../../../src/spec/positions.js';
import {ask, type EngineTable, type QueryControl} from './client.js';
import {askBasis, askCategories, askRange, type Inquiry} from './sampling.js';

/** A failure is forgotten, so that it can be tried again. */
export function remembered<Result>(
  known: Map<string, Promise<Result>>,
  key: string,
  find: () => Promise<Result>
): Promise<Result> {
  const found = known.get(key) ?? find();
  known.set(key, found);
  found.catch(() => known.delete(key));
  return found;
}

export async function put<Result>(
  table: EngineTable,
  inquiry: Inquiry<Result>,
  control: QueryControl
): Promise<Result> {
  let step = inquiry.next();
  while (!step.done) step = inquiry.next(await ask<unknown>(table, step.value, control));
  return step.value;
}

const keyOf = ({key}: Subject, classing?: Classing): string => JSON.stringify([key, classing]);

export class EngineSummaries implements Summaries {
  readonly #bases = new Map<string, Promise<Basis>>();
  readonly #spreads = new Map<string, Promise<Spread>>();
  readonly #listedNumbers = new Map<string, Promise<Category[]>>();
  readonly #arrived = new Set<string>();

  constructor(
    private readonly table: EngineTable,
    private readonly control: QueryControl
  ) {}

  /** Whether `basis` would answer at once. */
  hasBasis(subject: Subject, classing?: Classing): boolean {
    return this.#arrived.has(keyOf(subject, classing));
  }

  basis(subject: Subject, _?: unknown, classing?: Classing): Promise<Basis> {
    const key = keyOf(subject, classing);
    return remembered(this.#bases, key, async () => {
      const basis = await this.#put(askBasis(subject, this.table.manifest.rows, classing));
      this.#arrived.add(key);
      return basis;
    });
  }

  categories(subject: Subject): Promise<Category[]> {
    if (!isContinuous(subject.type)) return this.basis(subject) as Promise<Category[]>;
    return remembered(this.#listedNumbers, subject.key, () =>
      this.#put(askCategories(subject, this.table.manifest.rows))
    );
  }

  async search({expr, params}: Subject, where: Expr, abort: AbortSignal): Promise<Category[]> {
    const question = {kind: 'categories', subject: format(expr), where: format(where), params, share: 1} as const;
    const [values] = await ask<Category>(this.table, question, {signal: AbortSignal.any([this.control.signal, abort])});
    return values;
  }

  spread(subject: Subject): Promise<Spread> {
    const {type} = subject;
    return remembered(this.#spreads, subject.key, async () => {
      const [least, greatest] = (await this.#put(askRange(subject))).map(end => wallClock(end, type));
      if (least === undefined) return {type, extent: [0, 1], sample: new Float64Array()};
      const sample = ((await this.basis(subject)) as Float64Array).map(value => wallClock(value, type)).sort();
      return {type, extent: [least, greatest], sample};
    });
  }

  #put<Result>(inquiry: Inquiry<Result>): Promise<Result> {
    return put(this.table, inquiry, this.control);
  }
}
