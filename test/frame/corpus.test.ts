import {readFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {DataFrame, format, fromJSON, parse, toJSON} from '../../src/index.js';
import {corpusCases, hasCorpus} from '../support/corpus.js';

describe.skipIf(!hasCorpus)('the corpus', () => {
  const frames = new Map();
  const frameOf = file => frames.get(file) ?? frames.set(file, DataFrame.from(readFileSync(file))).get(file);

  test.each([
    ['slt', 2000],
    ['cql2', 276]
  ])('every %s case keeps its known rows, under one plan with or without analysis', (name, size) => {
    const cases = corpusCases().filter(({source}) => source === name);
    expect(cases).toHaveLength(size);
    for (const {file, where, rows} of cases) {
      const kept = frameOf(file).filter(where);
      expect([...kept.indices()], where).toEqual(rows);
      const analyzed = kept.explain({analyze: true});
      expect(analyzed.replace(/ {2}\{.*\}$/gm, ''), where).toBe(kept.explain());
      expect(analyzed.split('\n')[0], where).toContain(`{rows=${rows.length},`);
    }
  });

  test('every clause survives formatting and JSON', () => {
    for (const {where} of corpusCases()) {
      const tree = parse(where);
      expect(toJSON(parse(format(tree))), where).toEqual(toJSON(tree));
      expect(format(fromJSON(JSON.parse(JSON.stringify(toJSON(tree)))))).toBe(format(tree));
    }
  });
});
