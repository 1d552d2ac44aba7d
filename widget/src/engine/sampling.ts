// The questions that summarise a column. They are generators, so that the page and the kernel can both put them.
import {format} from '../../../src/dialect/format.js';
import {type Category, SAMPLE_ROWS, type Sample, toSample} from '../../../src/scales/sample.js';
import type {Subject} from '../../../src/spec/channels.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {Question} from './questions.js';

/** It yields questions, and is given each answer's columns. */
export type Inquiry<Result> = Generator<Question, Result, unknown[][]>;

const about = ({expr, params}: Subject) => ({subject: format(expr), params});

/** The least and the greatest finite value, or neither. */
export function* askRange(subject: Subject): Inquiry<number[]> {
  return (yield {kind: 'range', ...about(subject)}).flat().filter(end => end !== null) as number[];
}

/** The commonest first. Where a sample shows few repeats, its own values serve, and the engine groups no more. */
export function* askCategories(subject: Subject, rows: number): Inquiry<Category[]> {
  const share = SAMPLE_ROWS / rows;
  const [some] = yield {kind: 'categories', ...about(subject), share};
  const [all] =
    share < 1 && some.length < SAMPLE_ROWS * 0.9 ? yield {kind: 'categories', ...about(subject), share: 1} : [some];
  return all as Category[];
}

/** Of a table of `rows` rows. Numbers that are too sparse for a sample to find are stood for by their extremes. */
export function* askSample(subject: Subject, rows: number): Inquiry<Sample> {
  if (!isContinuous(subject.type)) return yield* askCategories(subject, rows);
  const [some] = yield {kind: 'sample', ...about(subject), share: SAMPLE_ROWS / rows};
  return toSample(some.length > 0 ? some : yield* askRange(subject), subject.type);
}
