import {expect, test} from 'vitest';
import {GROUPS} from '../../src/functions/catalog.js';

const cell = text => text.replaceAll('|', '\\|');

function row({syntax, doc, aliases = []}) {
  const others = aliases.filter(alias => /^\w/.test(alias)).map(alias => `\`${alias}\``);
  return `| \`${cell(syntax)}\` | ${cell(doc)} | ${others.join(', ')} |`;
}

test('docs/functions.md is what the catalog says (run vitest with -u to write it)', async () => {
  const sections = Object.entries(GROUPS).map(([heading, operators]) =>
    [`## ${heading}\n`, '| Written | Meaning | Also called |', '| --- | --- | --- |', ...operators.map(row)].join('\n')
  );
  const lead =
    'A NULL argument gives NULL unless the entry says otherwise. [The dialect](dialect.md) has the syntax and the types.\n' +
    'This page is generated from `src/functions` by `npx vitest run -u test/functions/reference.test.ts`.';
  await expect(`${['# Functions and operators', lead, ...sections].join('\n\n')}\n`).toMatchFileSnapshot(
    '../../docs/functions.md'
  );
});
