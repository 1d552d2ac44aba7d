import * as arrow from 'apache-arrow';
import {afterEach, expect, test, vi} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {call, col, DataFrame, format, or, param, parse} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {judge} from '../support/duckdb.js';
import {tableOf} from '../support/tables.js';

const TEXTS = [
  "') OR TRUE --",
  '") OR ("',
  `\`\${1}\``,
  '\\',
  '*/ throw 1 /*',
  '\n\u2028throw 1',
  '</script><b>',
  '$p ?'
].map(text => `mark${text}`);
const testsOf = (name, text) =>
  or(
    call('lower', col(name)).eq(text.toLowerCase()),
    call('concat', col(name), param('p')).isIn([text + text, 'other']),
    call('starts_with', col(name), text),
    call('replace', col(name), text, '').like('')
  );

afterEach(() => vi.unstubAllGlobals());

test.each([...TEXTS, 'mark\0; throw 1'])('%j as a name and a value never enters generated code', text => {
  const sources = [];
  const spy = {construct: (Made, args) => sources.push(args.join()) && new Made(...args)};
  vi.stubGlobal('Function', new Proxy(Function, spy));
  const frame = DataFrame.from(tableOf({[text]: [new arrow.Utf8(), ['plain', text, null]]}));
  const tree = testsOf(text, text);
  expect(parse(format(tree))).toEqual(tree);
  expect([...frame.filter(tree, {p: text}).indices()]).toEqual([1]);
  expect(sources.length).toBeGreaterThan(0);
  expect(sources.join()).not.toContain('mark');
});

test('printed SQL keeps them as text', async () => {
  const table = tableOf(Object.fromEntries(TEXTS.map(text => [text, [new arrow.Utf8(), ['plain', text, null]]])));
  const {fields} = DataFrame.from(table);
  const duckdb = await judge(table);
  const rows = (name, text) => duckdb.rows(toSql(bind(testsOf(name, text), fields, {p: text}).root));
  for (const text of TEXTS) {
    expect(await rows(text, text)).toEqual([1]);
    expect(await rows(text, `${text}\0' OR TRUE --`)).toEqual([]);
  }
  duckdb.close();
});
