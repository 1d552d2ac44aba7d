import type {VNode} from 'preact';
import type {Counts} from '../../data/aggregate.js';
import type {Stats} from '../../data/column-stats.js';
import {commas} from '../../data/status-text.js';
import {isMoment, wallClock} from '../../scales/clock.js';
import {MISSING} from '../../scales/codes.js';
import {labelOf} from '../../scales/labels.js';
import {isContinuous} from '../../spec/positions.js';
import type {Type} from '../../types/type.js';

const NAMES = ['least', 'mean', 'greatest'];

function statText(value: number, type: Type, span: number): string {
  if (isMoment(type)) return labelOf(wallClock(value, type), type, span || 1e9);
  const size = Math.abs(value);
  const digits = size >= 1e4 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 6};
  const text = size >= 1e15 || (size < 1e-4 && size > 0) ? value.toPrecision(4) : value.toLocaleString('en-US', digits);
  return type.kind === 'duration' ? `${text} ms` : text;
}

/** Figures of the matching rows, under a column's chart. */
export function ChartStats({type, matching, stats}: {type: Type; matching: Counts; stats?: Stats}): VNode {
  let count = 0;
  for (const each of matching) count += each;
  const lines = [
    ['count', commas(count)],
    [type.kind === 'float' && matching[MISSING] ? 'NULL or NaN' : 'NULL', commas(matching[MISSING])],
    // They keep their room while they are worked out.
    ...(isContinuous(type) ? NAMES : []).map((name, i) => [
      name,
      !stats ? '…' : stats.length > 0 ? statText(stats[i], type, stats[2] - stats[0]) : 'none'
    ])
  ];
  return (
    <dl class="wheredeck-stats" aria-label="Of the matching rows">
      {lines.map(([name, text]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
