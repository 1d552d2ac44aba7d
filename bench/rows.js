/** A DataFrame's rows as objects, in and out, and `assign` after a filter. */
import {makeTable} from 'apache-arrow';
import {DataFrame} from '../dist/index.js';
import {checkEqual, growth, medianOf} from './support/timing.js';

const tableOf = rows => makeTable({n: Int32Array.from({length: rows}, (_, i) => i), x: new Float64Array(rows).fill(2)});

function sum(rows, name) {
  let total = 0;
  for (const row of rows) total += row[name];
  return total;
}

export default async function rows() {
  const [small, large] = [1e6, 1e7].map(count => DataFrame.from(tableOf(count)));
  const iterate = frame => medianOf(3, () => checkEqual('Sums', sum(frame, 'x'), 2 * frame.count()));
  const assign = frame =>
    medianOf(3, () => checkEqual('Sums', sum(frame.assign({y: 'x * 3'}).select('y'), 'y'), 6 * frame.count()));
  const few = large.filter('n % 1000 = 0');
  const objects = Array.from({length: 1e6}, (_, i) => ({id: i, fare: (i * 7919) % 100.5, kind: `k${i % 9}`}));
  const counts = [[], []];
  const filtering = [
    await medianOf(5, round => counts[0].push(DataFrame.from(objects).filter(`fare > 5${round}`).count())),
    await medianOf(5, round => counts[1].push(objects.filter(({fare}) => fare > 50 + round).length))
  ];
  const byText = [
    await medianOf(5, round => counts[0].push(DataFrame.from(objects).filter(`kind = 'k${round}'`).count())),
    await medianOf(5, round => {
      const wanted = `k${round}`;
      counts[1].push(objects.filter(({kind}) => kind === wanted).length);
    })
  ];
  checkEqual('Counts', ...counts);
  return [
    growth('Iterating over a DataFrame', await iterate(small), await iterate(large)),
    {work: 'Iterating over 10,000 scattered rows of 10M', ours: await iterate(few), unit: 'ms'},
    {work: 'assign on those rows, and reading it', ours: await assign(few), unit: 'ms'},
    ...Object.entries({'a number': filtering, text: byText}).map(([by, [ours, peer]]) => ({
      work: `Loading 1M objects and filtering them once by ${by}`,
      ours,
      peer,
      peerName: 'Array.filter',
      unit: 'ms'
    }))
  ];
}
