// Moves controls at random, and checks that what the page answers from a prepared aggregate is what the engine answers.
// It is a page whose wire is its standard streams: see prepared_moves.py.
import assert from 'node:assert/strict';
import {createInterface} from 'node:readline';
import '../../src/functions/preload.js';
import {rangesFor, valuesFor} from '../../src/data/aggregate.js';
import {parse} from '../../src/dialect/parse.js';
import {col} from '../../src/predicate/expr.js';
import {scalarAt} from '../../src/scales/literals.js';
import {until} from '../../src/signals/waiting.js';
import {subjectOf} from '../../src/spec/channels.js';
import {inferControls} from '../../src/spec/controls.js';
import {isContinuous} from '../../src/spec/positions.js';
import {resolveLayer} from '../../src/spec/resolve.js';
import {reachFor} from '../../src/store/column-chart.js';
import {toggleEntry} from '../../src/store/conditions.js';
import {domainFor, firstValues} from '../../src/store/param-domains.js';
import {pickRange} from '../../src/store/ranges.js';
import {TimeWindow} from '../../src/ui/controls/timeline/time-window.js';
import {generator} from '../../test/support/random.js';
import {ask} from '../src/engine/client.js';
import {statsTopic} from '../src/engine/column-counts.js';
import {Precedence} from '../src/engine/precedence.js';
import {Preparer} from '../src/engine/preparer.js';
import {EngineSummaries} from '../src/engine/summaries.js';
import {questionOf, topicOf} from '../src/engine/topics.js';
import {KernelSource} from '../src/wire/kernel-source.js';

const input = createInterface({input: process.stdin});
const lines = input[Symbol.asyncIterator]();
const hear = async () => JSON.parse((await lines.next()).value);
const {manifest, schema, cases, seed, moves} = await hear();
const wire = {
  onReady: new Map(),
  async pull(request) {
    console.log(JSON.stringify(request));
    if (request.type === 'forget') return undefined;
    const {header, bytes} = await hear();
    if (header.type === 'refused') throw new Error(header.reason);
    return {header, bytes: new Uint8Array(Buffer.from(bytes, 'base64'))};
  }
};
const whole = {...manifest, schema: Buffer.from(schema, 'base64')};
const table = {...manifest.engine, manifest: whole, wire, precedence: new Precedence()};
const {fields} = new KernelSource(whole, wire, undefined);
const lifetime = new AbortController();
const summaries = new EngineSummaries(table, lifetime);
const {below, pick} = generator(seed);

const placing = {position: {lon: 'lon', lat: 'lat'}};
const DENSITY = topicOf({kind: 'density', placing, area: [240, 300, 300, 360], cells: [7, 5]});
const keys = {kind: 'hexagons', side: [16, 16], around: 32};
const OTHER_TOPICS = [
  topicOf({kind: 'histogram', subject: 'fare', limits: Array.from({length: 20}, (_, i) => i * 5)}),
  topicOf({kind: 'tally', subject: 'kind', values: ['bus', 'cab']}),
  topicOf({kind: 'groups', placing, keys, subjects: ['fare', 'riders'], category: 'kind'}),
  statsTopic('fare')
];
const OTHER_TERMS = ['', 'lat < 55 AND ', 'lon > avg(lon) OVER () - 20 AND '];

/** A control's reach, its first filter, a random move, and for a slider the move to each of its stops. */
async function parameter(where) {
  const [spec] = inferControls(parse(where), fields);
  const {kind, names, subject} = spec;
  const domain = await domainFor(spec, summaries);
  let params = firstValues(spec, domain);
  if (kind === 'range' && /date|timestamp/.test(subject.type.kind)) {
    const window = new TimeWindow(spec, domain.spread, async changes => {
      params = {...params, ...changes};
      window.follow(names.map(name => params[name]));
    });
    // It starts and ends within a unit, as a window that was typed may.
    const [from, to] = window.reach;
    const day = 86_400_000;
    window.keep([0.3, 0.5].map(share => Math.round((from + share * (to - from)) / day) * day));
    const [first, stops] = [window.kept.value, window.offered()];
    const move = () => {
      const index = window.stops[0] + below(window.stops[1] - window.stops[0] + 1);
      window.keep(below(2) ? window.moved(first, below(120) - 60) : window.resized(window.kept.value, below(2), index));
      return {clause: where, params};
    };
    return {reach: {subject, names, stops: () => stops}, filter: {clause: where, params}, move};
  }
  const stops = domain.stops?.map(stop => scalarAt(stop, subject.type)) ?? domain.categories;
  const moved = (filter, name, value) => ({clause: where, params: {...filter.params, [name]: value}});
  return {
    reach: {subject, names, stops: () => stops},
    filter: {clause: where, params},
    move: filter => moved(filter, pick(names), kind === 'choices' ? stops.filter(() => below(2)) : pick(stops)),
    everyMove: kind === 'choices' ? [] : stops.map(stop => moved({params}, pick(names), stop))
  };
}

async function chart(name, clause) {
  const subject = subjectOf(col(name), fields);
  const keys = isContinuous(subject.type)
    ? rangesFor(name, await summaries.spread(subject))
    : valuesFor(name, await summaries.categories(subject), subject.type);
  const move = filter => {
    if (keys.kind === 'values')
      return toggleEntry(filter, col(name), pick([...keys.values, null, {except: keys.values}]));
    const [first, last] = [0, 0].map(() => below(keys.edges.length + 1)).sort((a, b) => a - b);
    return pickRange(filter, col(name), keys.spread, [
      keys.edges[first - 1] ?? -Infinity,
      keys.edges[last] ?? Infinity
    ]);
  };
  return {reach: reachFor(keys, fields), filter: {clause, params: {}}, move};
}

/** In one order, without empty groups, and with nothing for the figures of no values. */
function rowsOf(columns, {question: {kind, subjects}}) {
  const figures = kind === 'groups' ? subjects.length : Number(kind === 'stats');
  const count = columns.length - 1 - 4 * figures;
  const rows = Array.from(columns[0], (_, row) =>
    columns.map((column, i) => {
      const present = i > count ? columns[i - ((i - count - 1) % 4)][row] : 1;
      return present > 0 ? String(column[row]) : '';
    })
  );
  return rows.filter(row => row[count] !== '0').sort();
}

for (const [number, given] of cases.entries()) {
  const others = pick(OTHER_TERMS);
  const isChart = fields.some(({name}) => name === given);
  const control = await (isChart ? chart(given, others.replace(/ AND $/, '')) : parameter(`${others}(${given})`));
  const layerFor = ({clause, params}) => resolveLayer(fields, {where: clause, params}, false);
  const topics = [DENSITY, OTHER_TOPICS[number % OTHER_TOPICS.length]];
  const layer = layerFor(control.filter);
  const preparer = new Preparer(table, fields, () => ({layer, topics: () => topics}), lifetime.signal);
  preparer.reach(control.reach);
  await until(() => preparer.revision.value === topics.length, AbortSignal.timeout(60_000));
  const about = filter => `${JSON.stringify(filter)} ${preparer.explain(layer)}`;
  for (const filter of control.everyMove ?? []) assert(preparer.read(DENSITY, layerFor(filter)), about(filter));
  for (let move = 0, {filter} = control; move < moves; move++) {
    filter = control.move(filter);
    for (const topic of topics) {
      const moved = layerFor(filter);
      const prepared = preparer.read(topic, moved);
      assert(prepared, about(filter));
      const queried = await ask(table, questionOf(topic, moved), lifetime);
      assert.deepEqual(rowsOf(prepared, topic), rowsOf(queried, topic), about(filter));
    }
  }
}
input.close();
