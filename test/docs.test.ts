import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import * as wheredeck from '../src/index.js';

const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter(file => file.endsWith('.md'))
    .map(file => join('docs', file))
];

test.each(PAGES)('the links of %s lead somewhere', page => {
  const targets = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(match => match[1]);
  expect(targets.filter(target => !existsSync(join(dirname(page), target)))).toEqual([]);
});

test('the first example of the API page prints what it says', () => {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync('docs/api.md', 'utf8'));
  const body = code.replace(/^import (\{.*\}) from '(.*)';$/gm, "const $1 = modules['$2'];");
  const printed = [];
  new Function('modules', 'console', body)(
    {wheredeck, 'apache-arrow': arrow},
    {log: (...values) => printed.push(...values)}
  );
  expect(printed).toEqual([1, [{name: 'Lyon'}]]);
});
