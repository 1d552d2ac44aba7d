import type {Signal} from '@preact/signals';
import type {VNode} from 'preact';
import {useLayoutEffect, useMemo, useRef} from 'preact/hooks';
import type {Column} from '../../columns/column.js';
import {commas} from '../../data/status-text.js';
import {shownValue} from '../../data/value-text.js';
import {readable} from '../../spec/fields.js';
import {RowList, SCREENFUL} from '../../store/row-list.js';
import type {RowRef} from '../../store/selected-row.js';
import {isNumeric, typeName} from '../../types/type.js';
import {IconButton} from './icon-button.js';
import type {PanelProps} from './props.js';
import {zoomToRow} from './row-card.js';

const ROW_PX = 24;
/** Browsers cap an element's height, so past this a pixel of scrolling stands for more than a pixel of rows. */
const MAX_SCROLL_PX = 4_000_000;
const KEY_ROWS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: SCREENFUL,
  PageUp: -SCREENFUL,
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

/** Scrolling through `last` rows more than fit. `first` is the rank of the top row, and may lie between two. */
function useRowScroll(first: Signal<number>, last: number, order: unknown) {
  const box = useRef<HTMLDivElement>(null);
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

  useLayoutEffect(() => moveTo(0), [last, order]);
  return {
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
}

function Heading({list, name, column}: {list: RowList; name: string; column?: Column}): VNode {
  const sort = list.sort.value;
  const order = sort?.column !== name ? undefined : sort.descending ? 'descending' : 'ascending';
  return (
    <th scope="col" title={column && typeName(column.type)} aria-sort={order} {...alignment(column)}>
      <button type="button" onClick={() => list.cycleSort(name)}>
        {name}
      </button>
    </th>
  );
}

/** The matching rows. Only those in view are in the page. */
export function TablePanel({editor}: PanelProps): VNode {
  const {store, selected} = editor;
  const closing = useMemo(() => new AbortController(), []);
  const list = useMemo(() => new RowList(store, closing.signal), []);
  useLayoutEffect(() => () => closing.abort(), []);
  const screenful = list.screenful.value;
  const {count = 0, first = 0, note} = screenful ?? {};
  const last = Math.max(0, count - SCREENFUL);
  const events = useRowScroll(list.first, last, list.sort.value);
  const names = readable(store.provider.source.fields);
  const columns = screenful?.table.columns(names) ?? [];
  // An engine does not say where in its table a row was.
  const isRanked = store.result.value?.rows.whole !== undefined;
  const chosen = selected.ref.value;

  function rowAt(ref: RowRef, rank: number): VNode {
    const label = commas(isRanked ? rank + 1 : ref.row);
    const isSelected = chosen?.row === ref.row && chosen.rows.source === ref.rows.source;
    const select = (): void => {
      selected.choose(isSelected ? undefined : () => ref);
    };
    return (
      <tr key={rank - first} aria-rowindex={rank + 2} aria-selected={isSelected} onClick={select}>
        <th class="wheredeck-note" scope="row">
          {store.layer.position && (
            <IconButton icon="target" label={`Zoom to row ${label}`} onClick={() => zoomToRow(editor, ref)} />
          )}
          <button type="button" aria-label={`Select row ${label}`}>
            {label}
          </button>
        </th>
        {names.map((name, i) => (
          <Cell key={name} column={columns[i]} row={ref.row} />
        ))}
      </tr>
    );
  }

  return (
    <div
      class="wheredeck-table"
      tabIndex={0}
      role="group"
      aria-label="The matching rows"
      aria-busy={list.isBusy}
      {...events}
    >
      <table aria-rowcount={count + 1}>
        <caption class="wheredeck-note">
          {list.failure.value?.message ?? note ?? (screenful ? '' : store.provider.shortfall(store.outcome))}
        </caption>
        <thead>
          <tr aria-rowindex={1}>
            <th class="wheredeck-note" scope="col">
              {isRanked ? 'match' : 'row'}
            </th>
            {names.map((name, i) => (
              <Heading key={name} list={list} name={name} column={columns[i]} />
            ))}
          </tr>
        </thead>
        <tbody>
          {screenful?.shown.map((row, at) => rowAt({table: screenful.table, rows: screenful.rows, row}, first + at))}
        </tbody>
      </table>
      <div style={{height: `${Math.min(last * ROW_PX, MAX_SCROLL_PX)}px`}} />
    </div>
  );
}
