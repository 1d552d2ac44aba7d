import {useSignal} from '@preact/signals';
import type {VNode} from 'preact';
import {useLayoutEffect, useRef} from 'preact/hooks';
import type {Column} from '../../columns/column.js';
import {commas} from '../../data/status-text.js';
import {shownValue} from '../../data/value-text.js';
import type {Selection} from '../../selection/selection.js';
import {readable} from '../../spec/fields.js';
import {isNumeric, typeName} from '../../types/type.js';
import type {PanelProps} from './props.js';

const ROW_PX = 24;
const ROWS = 8;
/** Browsers cap an element's height, so past this a pixel of scrolling stands for more than a pixel of rows. */
const MAX_SCROLL_PX = 4_000_000;
const KEY_ROWS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: ROWS,
  PageUp: -ROWS,
  End: Infinity,
  Home: -Infinity
};

const alignment = (column?: Column): object => (column && isNumeric(column.type) ? {'data-number': ''} : {});

function Cell({column, row}: {column: Column | undefined; row: number}): VNode {
  const text = column ? shownValue(column, row) : '…';
  return (
    <td class={text === null ? 'wheredeck-note' : undefined} title={text ?? ''} {...alignment(column)}>
      {text ?? 'NULL'}
    </td>
  );
}

/** The positions of a screenful of kept rows, from the one that has `first` before it. */
function rowsFrom(kept: Selection, first: number): number[] {
  const rows: number[] = [];
  for (let row = kept.positionOf(first); rows.length < Math.min(ROWS, kept.count - first); row++) {
    if (kept.has(row)) rows.push(row);
  }
  return rows;
}

/** Scrolling through `last` rows more than fit. `first` is the rank of the top row, and may lie between two. */
function useRowScroll(last: number) {
  const box = useRef<HTMLDivElement>(null);
  const first = useSignal(0);
  /** Where the box was last scrolled to from here, so that the event for it is not taken for the user's. */
  const scrolledTo = useRef(0);
  const reachOf = ({scrollHeight, clientHeight}: HTMLElement): number => scrollHeight - clientHeight;

  function moveTo(rank: number): void {
    first.value = rank;
    if (!box.current) return;
    box.current.scrollTop = (rank / (last || 1)) * reachOf(box.current);
    scrolledTo.current = box.current.scrollTop;
  }

  function step(rows: number, event: Event): void {
    const rank = Math.max(0, Math.min(last, first.value + rows));
    if (rank === first.value) return;
    event.preventDefault();
    moveTo(rank);
  }

  useLayoutEffect(() => moveTo(0), [last]);
  const events = {
    ref: box,
    onScroll({currentTarget}: {currentTarget: HTMLElement}): void {
      if (currentTarget.scrollTop === scrolledTo.current) return;
      scrolledTo.current = currentTarget.scrollTop;
      first.value = Math.min(1, currentTarget.scrollTop / (reachOf(currentTarget) || 1)) * last;
    },
    onKeyDown: (event: KeyboardEvent) => Object.hasOwn(KEY_ROWS, event.key) && step(KEY_ROWS[event.key], event),
    onWheel(event: WheelEvent): void {
      const isVertical = !event.shiftKey && Math.abs(event.deltaY) > Math.abs(event.deltaX);
      if (last * ROW_PX > MAX_SCROLL_PX && isVertical) step(event.deltaY / ROW_PX, event);
    }
  };
  return {first: Math.min(Math.round(first.value), last), events};
}

/** The matching rows. Only those in view are in the page. */
export function TablePanel({editor: {store}}: PanelProps): VNode {
  const {provider} = store;
  const result = store.result.value;
  const kept = result?.rows.isComplete && provider.isCurrent(result.rows) ? result.kept : undefined;
  const last = Math.max(0, (kept?.count ?? 0) - ROWS);
  const {first, events} = useRowScroll(last);
  const names = readable(provider.source.fields);
  const columns = kept ? provider.columns(names) : [];
  // An engine does not say where in its table a row was.
  const isRanked = result?.rows.whole !== undefined;
  return (
    <div class="wheredeck-table" tabIndex={0} role="group" aria-label="The matching rows" {...events}>
      <table aria-rowcount={(kept?.count ?? 0) + 1}>
        {isRanked && <caption class="wheredeck-note">{provider.shortfall(store.outcome)}</caption>}
        <thead>
          <tr aria-rowindex={1}>
            <th class="wheredeck-note" scope="col">
              {isRanked ? 'match' : 'row'}
            </th>
            {names.map((name, i) => (
              <th key={name} scope="col" title={columns[i] && typeName(columns[i].type)} {...alignment(columns[i])}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(kept ? rowsFrom(kept, first) : []).map((row, at) => (
            <tr key={at} aria-rowindex={first + at + 2}>
              <th class="wheredeck-note" scope="row">
                {commas(isRanked ? first + at + 1 : row)}
              </th>
              {names.map((name, i) => (
                <Cell key={name} column={columns[i]} row={row} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <div style={{height: `${Math.min(last * ROW_PX, MAX_SCROLL_PX)}px`}} />
    </div>
  );
}
