import {isFloat} from '../columns/storage.js';
import {type Bound, paramsOf, walk} from '../functions/bound.js';
import {nameText} from '../predicate/quoting.js';
import {toSql} from '../sql/print.js';
import {type Exact, multiply} from '../types/exact.js';
import {toText} from '../types/to-text.js';
import {typeName} from '../types/type.js';
import {fullRange, isEmpty} from './bounds.js';
import {storageFor} from './inputs.js';
import {
  type Analysis,
  childrenOf,
  type Derived,
  type Figures,
  type Input,
  inputsOf,
  type Plan,
  type PlanNode,
  type RangeTest,
  type Scan
} from './nodes.js';

const SHOWN_VALUES = 8;
const SHOWN_CHARACTERS = 160;

function sqlText(expr: Bound): string {
  const text = toSql(expr, {describeCode: true}).replace(/\s+/g, ' ');
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

const nameOf = (input: Input): string => (input.kind === 'scan' ? input.path.map(nameText).join('.') : 'derived');

function valueText(stored: Exact, input: Input): string {
  if (input.kind === 'derived') return toText(stored, input.expr.type);
  return toText(isFloat(input.storage) ? stored : multiply(stored, input.layout.factor ?? 1), input.type);
}

function rangeText({input, low, high}: RangeTest): string {
  const [min, max] = fullRange(input.storage);
  const name = nameOf(input);
  if (isEmpty([low, high])) return `no value of ${name}`;
  if (Object.is(low, high)) return `${name} = ${valueText(low, input)}`;
  const from = low === min ? '' : `${valueText(low, input)} <= `;
  const to = Object.is(high, max) ? '' : ` <= ${valueText(high, input)}`;
  return from || to ? from + name + to : `any value of ${name}`;
}

function nodeText(node: PlanNode): string {
  const not = 'negated' in node && node.negated ? 'not ' : '';
  switch (node.kind) {
    case 'all':
      return 'and';
    case 'any':
      return 'or';
    case 'invert':
      return 'all other rows';
    case 'constant':
      return `constant: ${node.keep ? 'every row' : 'no row'}`;
    case 'range':
      return `range: ${not}${rangeText(node)}`;
    case 'set': {
      const values = node.values.slice(0, SHOWN_VALUES).map(value => valueText(value, node.input));
      if (node.values.length > SHOWN_VALUES) values.push(`… ${node.values.length} in all`);
      return `set: ${nameOf(node.input)} ${not}in (${[...values, ...(node.none ? ['NULL'] : [])].join(', ')})`;
    }
    case 'bit':
      return `test: ${nameOf(node.input)} is ${node.negated ? 'false' : 'true'}`;
    case 'valid':
      return `test: ${nameOf(node.input)} is ${node.negated ? '' : 'not '}null`;
    case 'lookup':
      return `lookup: ${not && 'not '}${sqlText(node.expr)}, answered once for each label`;
    case 'compare':
      return `compare: ${nameOf(node.left)} ${node.op} ${nameOf(node.right)}`;
    case 'glsl':
      return `test: ${not}${sqlText(node.expr)}`;
  }
}

function scanText(scan: Scan): string {
  const {type, layout, storage, coercions} = scan;
  const notes = [typeName(type)];
  if (layout.dictionary) notes.push(`stored as ${storage} dictionary codes`);
  else if ((layout.factor ?? 1) !== 1) notes.push(`stored in steps of ${layout.factor}`);
  else if (storage !== storageFor(type)) notes.push(`stored as ${storage}`);
  if (coercions.length > 0) notes.push(`coerced to ${coercions.map(typeName).join(' then ')}`);
  return `scan ${nameOf(scan)}: ${notes.join(', ')}`;
}

function whyOnCpu({expr}: Derived): string {
  const parts = [...walk(expr)];
  const calls = parts.filter(part => part.kind === 'call');
  const reason = parts.some(part => part.kind === 'custom')
    ? 'it is JavaScript'
    : parts.some(part => part.kind === 'column' && part.type.kind === 'text')
      ? 'it reads text row by row'
      : `${(calls.find(call => call.op !== 'cast') ?? calls[0])?.op ?? 'reading this column'} has no exact GLSL form here`;
  const params = paramsOf(expr).map(name => `$${name}`);
  return `${reason}; ${params.length > 0 ? `computed again when ${params.join(' or ')} changes` : 'cached'}`;
}

function figuresText({rows, bytes, skipped, ms}: Figures = {}): string {
  const figures = Object.entries({rows, bytes, 'skipped blocks': skipped || undefined, ms: ms?.toFixed(2)});
  const known = figures.filter(([, value]) => value !== undefined).map(([name, value]) => `${name}=${value}`);
  return known.length > 0 ? `  {${known.join(', ')}}` : '';
}

/** A line for each node. With an analysis the lines are the same, and what was measured follows in braces. */
export function explainPlan({backend, root}: Plan, analysis?: Analysis): string {
  const lines: string[] = [];
  const write = (node: PlanNode | Input, lead: string, indent: string): void => {
    const isInput = node.kind === 'scan' || node.kind === 'derived';
    const text =
      node.kind === 'derived'
        ? `derived ${sqlText(node.expr)}: ${typeName(node.expr.type)} [cpu: ${whyOnCpu(node)}]`
        : `${node.kind === 'scan' ? scanText(node) : nodeText(node)} [${backend}]`;
    lines.push(lead + text + figuresText(analysis?.get(node)));
    const below = isInput ? [] : [...childrenOf(node), ...inputsOf(node)];
    below.forEach((child, i) => {
      const last = i === below.length - 1;
      write(child, indent + (last ? '└─ ' : '├─ '), indent + (last ? '   ' : '│  '));
    });
  };
  write(root, '', '');
  return lines.join('\n');
}
