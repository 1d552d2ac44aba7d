import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {format} from 'node:util';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import * as wheredeck from '../src/index.js';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter(file => file.endsWith('.md'))
    .map(file => join('docs', file))
];

test.each(PAGES)('the links of %s lead somewhere', page => {
  const targets = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(match => match[1]);
  expect(targets.filter(target => !existsSync(join(dirname(page), target)))).toEqual([]);
});

const examplesIn = (page, language) =>
  [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(
    match => match[1]
  );

test.each(['api', 'dialect', 'geometry'].flatMap(page => examplesIn(page, 'js')))(
  'JavaScript example %# prints what its comments say',
  code => {
    const body = code.replace(/^import (\{.*\}) from '(.*)';$/gm, "const $1 = modules['$2'];");
    const printed = [];
    const log = (...values) => printed.push(format(...values));
    new Function('modules', 'console', body)({wheredeck, 'apache-arrow': arrow}, {log});
    expect(printed).toEqual([...code.matchAll(/^console\.log.*; \/\/ (.*)$/gm)].map(match => match[1]));
  }
);

test.each(['dialect', 'geometry'].flatMap(page => examplesIn(page, 'sql')))('clause %# keeps its row', clause => {
  const properties = {name: 'Paris', country: 'FR', population: 2e6, seen: new Date(0), lon: 2.35, lat: 48.85};
  const place = {type: 'Feature', properties, geometry: {type: 'Point', coordinates: [2.35, 48.85]}};
  const params = {
    min: 1,
    share: 0.5,
    road: 'LINESTRING (2.3 48.851, 2.4 48.851)',
    area: 'POLYGON ((2 48, 3 48, 3 49, 2 49, 2 48))'
  };
  const nested = {
    names: {primary: 'Mill'},
    tags: {highway: 'path'},
    extra: '{"lanes": [2]}',
    delay: 5
  };
  const listOf = type => new arrow.List(new arrow.Field('item', type));
  const source = new arrow.Struct([new arrow.Field('dataset', new arrow.Utf8())]);
  const levels = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8(), null, true);
  const risks = arrow.vectorFromArray(['low', 'medium', 'high'], levels);
  const table = wheredeck.DataFrame.from(place)
    .toArrow()
    .assign(new arrow.Table({risk: risks.slice(2), risk_before: risks.slice(0, 1)}))
    .assign(new arrow.Table({sources: arrow.vectorFromArray([[{dataset: 'OpenStreetMap'}]], listOf(source))}))
    .assign(arrow.tableFromJSON([nested]));
  expect(
    wheredeck.DataFrame.from(table).assign({geom: 'geometry', categories: "['bar']"}).filter(clause, params).count()
  ).toBe(1);
});

test('the page of limits gives each of those on a clause', () => {
  const page = readFileSync('docs/limits.md', 'utf8');
  for (const [name, size] of Object.entries(wheredeck.LIMITS)) {
    expect(page).toMatch(new RegExp(`\\| ${size.toLocaleString('en-US')} +\\| \`${name}\``));
  }
});
