/** The selected row: a card with all its columns, and an outline on its mark. */
import {useSignalEffect} from '@preact/signals';
import type {VNode} from 'preact';
import {useMemo} from 'preact/hooks';
import type {View} from '../../camera/view.js';
import type {Column} from '../../columns/column.js';
import {commas} from '../../data/status-text.js';
import {shownValue} from '../../data/value-text.js';
import {rowValues} from '../../geometry/read.js';
import {isPolygonal, POINT, type Shape} from '../../geometry/shapes.js';
import {isDrawn} from '../../layers/figures.js';
import {col} from '../../predicate/expr.js';
import {readable} from '../../spec/fields.js';
import {withOnly} from '../../store/conditions.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {shapesOfRows} from '../../store/layer-shapes.js';
import {keepingInside} from '../../store/regions.js';
import {including, valueConditions} from '../../store/row-conditions.js';
import {markOf} from '../../store/row-mark.js';
import type {RowRef} from '../../store/selected-row.js';
import {targetsAmong} from '../pointer/sketching.js';
import {IconButton} from './icon-button.js';

type RowMark = NonNullable<ReturnType<typeof markOf>>;

const RING_PX = 8;

/** A ring round each point, and a line along each edge, on every copy of the world that shows. */
function outlinePath({placement: {figures}, bounds: {box}}: RowMark, view: View): string {
  const steps: string[] = [];
  for (const shift of box ? view.copiesOf(box) : []) {
    const pixel = (x: number, y: number): string =>
      view
        .pixelAt([x + shift, y])
        .map(at => at.toFixed(1))
        .join(' ');
    const ring = (x: number, y: number): string => `M${pixel(x, y)}m0 -${RING_PX}a${RING_PX} ${RING_PX} 0 1 0 .01 0`;
    if (!figures && box) steps.push(ring(box[0], box[1]));
    figures?.rows.forEach((_, part) => {
      const {kinds, partStarts, ringStarts, xy} = figures.shapes;
      if (!isDrawn(figures, part)) return;
      if (kinds[part] === POINT) steps.push(ring(figures.boxes[part * 4], figures.boxes[part * 4 + 2]));
      for (let run = partStarts[part]; run < partStarts[part + 1]; run++) {
        for (let i = ringStarts[run]; i < ringStarts[run + 1]; i++)
          steps.push(`${i === ringStarts[run] ? 'M' : 'L'}${pixel(xy[i * 2], xy[i * 2 + 1])}`);
      }
    });
  }
  return steps.join('');
}

function Outline({mark, editor}: {mark: RowMark; editor: LayerEditor}): VNode {
  const view = editor.view.camera.view.value;
  const path = view && outlinePath(mark, view);
  return (
    <svg class="wheredeck-selected" aria-hidden="true">
      <path d={path} />
      <path d={path} />
    </svg>
  );
}

function Line({editor, name, column, row}: {editor: LayerEditor; name: string; column?: Column; row: number}): VNode {
  const text = column ? shownValue(column, row) : '…';
  const value = column?.get(row) ?? null;
  const conditions = column && !editor.readOnly.value ? valueConditions(column, value) : undefined;
  const write = (condition: string): void => editor.rewrite(clause => including(clause, condition));
  const keep = (condition: string): void => {
    const moved = withOnly(editor.filter.peek(), col(name), value);
    if (moved) editor.pick(() => moved);
    else write(condition);
  };
  return (
    <tr>
      <th scope="row">{name}</th>
      <td class={text === null ? 'wheredeck-note' : undefined}>
        <div title={text ?? ''}>{text ?? 'NULL'}</div>
      </td>
      <td>
        {conditions && (
          <IconButton
            icon="plus"
            label={`Keep only the rows with this ${name}`}
            onClick={() => keep(conditions.keep)}
          />
        )}
        {conditions && (
          <IconButton icon="minus" label={`Drop the rows with this ${name}`} onClick={() => write(conditions.drop)} />
        )}
      </td>
    </tr>
  );
}

export function zoomToRow(editor: LayerEditor, ref: RowRef): void {
  const mark = markOf(editor.store, ref);
  if (mark) editor.view.camera.fit(mark.bounds);
}

/** For a polygon, on a map that has other layers. */
function KeepInside({
  shapes,
  row,
  others
}: {
  shapes?: Column;
  row: number;
  others: readonly LayerEditor[];
}): VNode | null {
  const shape = shapes && (rowValues(shapes, row, row + 1)[0] as Shape | null);
  if (!shapes || !shape || !isPolygonal(shape) || others.every(({readOnly}) => readOnly.value)) return null;
  const keep = (): void => {
    const targets = targetsAmong(others);
    const rewrites = keepingInside(targets, shapesOfRows([shapes], [row]), others[0].view.shared.params ?? {});
    for (const [i, {change, params}] of rewrites.entries()) targets[i].editor.pick(change, params);
  };
  return <IconButton icon="lasso" label="Keep the rows inside" onClick={keep} />;
}

export function RowCard({editor, others}: {editor: LayerEditor; others: readonly LayerEditor[]}): VNode | null {
  const {store, selected} = editor;
  const ref = selected.ref.value;
  const result = store.result.value;
  const names = readable(store.provider.source.fields);
  const mark = useMemo(() => ref && markOf(store, ref), [ref?.rows.source, ref?.row, result?.placement]);
  // Once an engine has sent the whole row it is kept, so that the card outlasts a pan or another clause.
  useSignalEffect(() => {
    const found = selected.ref.value;
    const names = readable(store.provider.source.fields);
    const columns = found?.rows.whole && !found.isHeld ? found.table.columns(names) : [];
    if (found && columns.length === names.length)
      selected.inEngine.value = {
        provider: store.provider,
        find: () => ({...found, table: {columns: () => columns}, isHeld: true})
      };
  });
  if (!ref) return null;
  const columns = ref.table.columns(names);
  const {position} = store.layer;
  const isLeftOut = result?.rows.source === ref.rows.source && !result.kept.has(ref.row);
  const title = [store.layer.options.name, ref.rows.whole ? 'Selected row' : `Row ${commas(ref.row)}`];
  return (
    <>
      {mark && <Outline mark={mark} editor={editor} />}
      <section
        class="wheredeck-card"
        aria-label="The selected row"
        onKeyDown={({key}) => key === 'Escape' && selected.choose()}
      >
        <header>
          <span class="wheredeck-title">{title.filter(Boolean).join(' · ')}</span>
          <span class="wheredeck-note">{isLeftOut && 'does not match'}</span>
          {mark && position?.kind === 'geometry' && (
            <KeepInside shapes={columns[names.indexOf(position.column)]} row={ref.row} others={others} />
          )}
          {mark && <IconButton icon="target" label="Zoom to this row" onClick={() => zoomToRow(editor, ref)} />}
          <IconButton icon="close" label="Clear the selection" onClick={() => selected.choose()} />
        </header>
        <div tabIndex={0} role="group" aria-label="Its columns">
          <table>
            <tbody>
              {names.map((name, i) => (
                <Line key={name} editor={editor} name={name} column={columns[i]} row={ref.row} />
              ))}
            </tbody>
          </table>
        </div>
      </section>
    </>
  );
}
