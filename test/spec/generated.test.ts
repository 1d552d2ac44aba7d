// Writes what comes from the table of options. Run vitest with -u to write the files again.
import {expect, test} from 'vitest';
import {OPTION_NAMES, optionDef, pythonName} from '../../src/spec/options.js';

const COMMAND = 'npx vitest run test/spec/generated.test.ts -u';
const ALL = OPTION_NAMES.map(name => ({
  name,
  python: pythonName(name),
  def: optionDef(name)
}));

test('docs/options.md is what the table says', async () => {
  const row = ({name, python, def}) =>
    `| \`${python}\`${python === name ? '' : `, \`${name}\``} | ${def.doc} | ${def.byDefault} |`;
  const table = scope => [
    '| Option | Meaning | Default |',
    '| --- | --- | --- |',
    ...ALL.filter(({def}) => (def.scope === 'view') === (scope === 'view')).map(row)
  ];
  const page = [
    '# Options',
    '',
    'Each is a keyword of `explore`, `layer` and `update`, in Python and in JavaScript. In Python it is also an attribute',
    'that can be assigned, observed and linked. `None` or `null` restores its default. Any other name is an error.',
    '',
    '## Of a layer',
    '',
    ...table('layer'),
    '',
    '## Of the view',
    '',
    'All the layers share these. Setting one on any layer sets it for all, or for none if one refuses it.',
    '',
    ...table('view'),
    '',
    `This page is generated from \`src/spec/options\` by \`${COMMAND}\`.`,
    ''
  ];
  await expect(page.join('\n')).toMatchFileSnapshot('../../docs/options.md');
});

function wrapped(text) {
  const lines = [''];
  for (const word of text.split(' ')) {
    if (`${lines.at(-1)} ${word}`.length > 116) lines.push(' ');
    lines.push(`${lines.pop()} ${word}`);
  }
  return lines.join('\n').slice(1);
}

test("Python's options are what the table says", async () => {
  const orNone = ({name, def}) => (name === 'where' || name === 'params' ? def.python : `${def.python} | None`);
  const given = ({def}) => [def.python, def.pythonAlso, 'None'].filter(Boolean).join(' | ');
  const described = ({python, def}) =>
    wrapped(`- \`${python}\`: ${def.doc.replace(/\[(.*?)\]\(.*?\)/g, '$1')} Default: ${def.byDefault}.`);
  const module = [
    '"""An explorer\'s options, as keywords and as traits.',
    '',
    `Generated from src/spec/options by \`${COMMAND}\`.`,
    '"""',
    '',
    'import builtins',
    'import datetime',
    'from collections.abc import Callable, Iterable, Mapping, Sequence',
    'from typing import Any, Literal, TypedDict',
    '',
    'import traitlets',
    '',
    'from .jupyter.traits import Option',
    '',
    "#: The options that are the same in all of an explorer's layers.",
    `SHARED = (${ALL.filter(({def}) => def.scope === 'view')
      .map(({python}) => `"${python}"`)
      .join(', ')})`,
    '',
    `DOCS = """\n${ALL.map(described).join('\n')}\n"""`,
    '',
    '',
    'class Options(TypedDict, total=False):',
    '    """The keywords of `explore` and `layer`, apart from `where`, which may also be given by position."""',
    '',
    ...ALL.filter(({name}) => name !== 'where').map(each => `    ${each.python}: ${given(each)}`),
    '    budget: int',
    '',
    '',
    'class OptionTraits(traitlets.HasTraits):',
    ...ALL.map(
      each => `    ${each.python} = Option[${orNone(each)}](${each.def.widgetKey ? `key="${each.def.widgetKey}"` : ''})`
    ),
    ''
  ];
  await expect(module.join('\n')).toMatchFileSnapshot('../../widget/wheredeck/options.py');
});
