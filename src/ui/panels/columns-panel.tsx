import {computed} from '@preact/signals';
import type {VNode} from 'preact';
import {useLayoutEffect, useMemo, useRef} from 'preact/hooks';
import {canBin} from '../../spec/fields.js';
import {ColumnChart} from '../../store/column-chart.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {type Field, type Type, typeName} from '../../types/type.js';
import {ChartStats} from './chart-stats.js';
import {Histogram, TopValues} from './charts.js';
import type {PanelProps} from './props.js';

function ChartBody({editor, chart, type}: {editor: LayerEditor; chart: ColumnChart; type: Type}): VNode | null {
  const [all, failure] = [chart.all.value, chart.failure.value];
  if (failure) return <span class="wheredeck-note">{failure.message}</span>;
  if (!all) return null;
  const {keys, counts} = all;
  // One that is out of view does not read the clause, which may be long.
  const props = {
    editor,
    all: counts,
    matching: chart.matching.value,
    clause: chart.isInView.value ? editor.clause.value : ''
  };
  return (
    <>
      {keys.kind === 'ranges' ? <Histogram keys={keys} {...props} /> : <TopValues keys={keys} {...props} />}
      {props.matching && <ChartStats type={type} matching={props.matching} stats={chart.stats.value} />}
    </>
  );
}

function Card({editor, field: {name, type}, chart}: {editor: LayerEditor; field: Field; chart?: ColumnChart}): VNode {
  return (
    <div class="wheredeck-column" role="group" aria-label={name}>
      <div class="wheredeck-heading" title={name}>
        <span class="wheredeck-title">{name}</span>
        <span class="wheredeck-note">{typeName(type)}</span>
      </div>
      <div class={chart && 'wheredeck-chart'}>{chart && <ChartBody editor={editor} chart={chart} type={type} />}</div>
    </div>
  );
}

/** A chart for each column. Only those in view are loaded and counted. */
export function ColumnsPanel({editor}: PanelProps): VNode {
  const {fields} = editor.store.provider.source;
  const list = useRef<HTMLDivElement>(null);
  const {charts, closing, isBusy} = useMemo(() => {
    const closing = new AbortController();
    const charts = fields.map(field =>
      canBin(field) ? new ColumnChart(editor.store, field.name, closing.signal) : undefined
    );
    return {charts, closing, isBusy: computed(() => charts.some(chart => chart?.isBusy.value))};
  }, [fields]);

  useLayoutEffect(() => {
    const chartIn = new Map([...(list.current?.children ?? [])].map((card, i) => [card, charts[i]]));
    const seen = (entries: IntersectionObserverEntry[]): void => {
      for (const {target, isIntersecting} of entries) {
        const chart = chartIn.get(target);
        if (chart) chart.isInView.value = isIntersecting;
      }
    };
    const sightings = new IntersectionObserver(seen, {root: list.current, rootMargin: '60px'});
    for (const card of chartIn.keys()) sightings.observe(card);
    return () => {
      sightings.disconnect();
      closing.abort();
    };
  }, [charts]);

  return (
    <div
      ref={list}
      class="wheredeck-columns"
      tabIndex={0}
      role="group"
      aria-label="Charts of the columns"
      aria-busy={isBusy}
    >
      {fields.map((field, i) => (
        <Card key={i} editor={editor} field={field} chart={charts[i]} />
      ))}
    </div>
  );
}
