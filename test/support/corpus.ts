import {existsSync, readFileSync} from 'node:fs';
import {join, resolve} from 'node:path';

export const corpusPath = (...parts) => join(resolve('../shared/corpus'), ...parts);

export const hasCorpus = existsSync(corpusPath());
if (!hasCorpus && process.env.CI === 'true') throw new Error(`CI needs the corpus at ${corpusPath()}.`);

const casesOf = source => JSON.parse(readFileSync(corpusPath(source, 'cases.json'), 'utf8'));

/** Clauses with known answers, either the spatial ones or the rest. */
export function corpusCases({spatial = false} = {}) {
  if (!hasCorpus) return [];
  return ['slt', 'cql2'].flatMap(source =>
    casesOf(source)
      .filter(({kind}) => (kind === 'spatial') === spatial)
      .map(({table, where, expected_rows}) => ({
        source,
        file: corpusPath(source, source === 'slt' ? 'tables' : '', `${table}.arrow`),
        where,
        rows: expected_rows
      }))
  );
}
