import {expect, test} from 'vitest';
import {DataFrame} from '../../src/index.js';

const bytes = text => new TextEncoder().encode(text);

test.each([
  ['name,n\nAyr,1\n', 'csvParse(text, autoType)'],
  [' {"type": "FeatureCollection"}', 'JSON.parse(text)'],
  ['towns.csv', 'fetch and parse'],
  [new URL('http://127.0.0.1/towns.csv'), 'fetch and parse'],
  ['PAR1\0\n', 'arrayBuffer()'],
  [bytes('PAR1\0\0\0\0'), 'readParquet(bytes)'],
  [bytes('name,n\nAyr,1\n').buffer, 'text, not Arrow'],
  [new Response('[]'), 'has not been read'],
  [new Blob(['[]']), 'has not been read']
])('input %# is told its remedy', (input, remedy) => {
  expect(() => DataFrame.from(input as never)).toThrow(remedy);
});
