import {WhereError} from '../predicate/diagnostics.js';
import type {Expr} from '../predicate/expr.js';
import {nameText, quoteText} from '../predicate/quoting.js';
import {INFIX_LEVEL, LEVEL} from './precedence.js';
import {WORD} from './tokens.js';

type Written = [text: string, level: number];

const FUNCTION_NAME = new RegExp(`^${WORD}$`);
const PARAMETER_NAME = new RegExp(`^(${WORD}|\\d+)$`);

function within(level: number, expr: Expr): string {
  const [text, own] = write(expr);
  return own < level ? `(${text})` : text;
}

/** A name that the tree holds as text. */
const wordsIn = ({node}: Expr): string => (node.kind === 'literal' ? String(node.value) : '');

const list = (items: readonly Expr[]): string => items.map(format).join(', ');

/** The operators that take their NOT inside: `x NOT IN …`, `x IS NOT NULL`. */
function writeNegatable(op: string, args: readonly Expr[], not: string): Written | undefined {
  const part = (index: number): string => within(LEVEL.membership + 1, args[index]);
  switch (op) {
    case 'is null':
    case 'is true':
    case 'is false':
      return [`${part(0)} IS ${not}${op.slice(3).toUpperCase()}`, LEVEL.is];
    case 'is distinct from':
      return [`${part(0)} IS ${not}DISTINCT FROM ${part(1)}`, LEVEL.is];
    case 'in':
      return [`${part(0)} ${not}IN (${list(args.slice(1))})`, LEVEL.membership];
    case 'in list': {
      // Brackets would make it a list of one item.
      const [text, level] = write(args[1]);
      if (level === LEVEL.atom && text[0] !== '(') return [`${part(0)} ${not}IN ${text}`, LEVEL.membership];
      return [`${not}list_contains(${text}, ${format(args[0])})`, not ? LEVEL.not : LEVEL.atom];
    }
    case 'between':
      return [`${part(0)} ${not}BETWEEN ${part(1)} AND ${part(2)}`, LEVEL.membership];
    case 'like':
    case 'ilike':
      return [
        `${part(0)} ${not}${op.toUpperCase()} ${part(1)}${args[2] ? ` ESCAPE ${part(2)}` : ''}`,
        LEVEL.membership
      ];
    default:
      return undefined;
  }
}

function writeCase(subject: Expr | undefined, args: readonly Expr[]): string {
  const branches = args.map((arg, i) => `${i % 2 ? 'THEN' : i === args.length - 1 ? 'ELSE' : 'WHEN'} ${format(arg)}`);
  return `CASE ${subject ? `${format(subject)} ` : ''}${branches.join(' ')} END`;
}

function writeCall(op: string, args: readonly Expr[]): Written {
  const level = INFIX_LEVEL.get(op);
  if (level) {
    const left = within(level === LEVEL.comparison ? LEVEL.membership + 1 : level, args[0]);
    return [`${left} ${op} ${within(Math.max(level, LEVEL.membership) + 1, args[1])}`, level];
  }
  const first = args[0]?.node;
  switch (op) {
    case 'and':
    case 'or':
      return [args.map(arg => within(LEVEL[op] + 1, arg)).join(` ${op.toUpperCase()} `), LEVEL[op]];
    case 'not':
      return (
        (first.kind === 'call' && writeNegatable(first.op, first.args, 'NOT ')) || [
          `NOT ${within(LEVEL.concat, args[0])}`,
          LEVEL.not
        ]
      );
    case 'negate':
    case 'plus': {
      const operand = first.kind === 'number' ? `(${first.text})` : within(LEVEL.atom, args[0]);
      return [(op === 'plus' ? '+' : '-') + operand, LEVEL.sign];
    }
    case 'list':
      return [`[${list(args)}]`, LEVEL.atom];
    case 'count':
      return [`count(${list(args) || '*'})`, LEVEL.atom];
    case 'row':
      return [`${args.length > 1 ? '' : 'row'}(${list(args)})`, LEVEL.atom];
    case 'collate by':
      return [
        `${within(LEVEL.sign, args[0])} COLLATE ${wordsIn(args[1]).split('.').map(nameText).join('.')}`,
        LEVEL.zone
      ];
    case 'lambda of':
      return [`lambda ${nameText(wordsIn(args[0]))}: ${format(args[1])}`, LEVEL.or];
    case 'over all':
      return [`${format(args[0])} OVER ()`, LEVEL.atom];
    case 'case':
      return [writeCase(undefined, args), LEVEL.atom];
    case 'case of':
      return [writeCase(args[0], args.slice(1)), LEVEL.atom];
    case 'interval of': {
      const [amount, unit] = args.map(format);
      return [
        `INTERVAL ${/^\d+$/.test(amount) ? amount : `(${amount})`} ${unit.replace(/\W/g, '').toUpperCase()}`,
        LEVEL.atom
      ];
    }
    default: {
      const written = writeNegatable(op, args, '');
      if (!written && !FUNCTION_NAME.test(op))
        throw new WhereError('unknown-function', `There is no function called ${op}.`);
      return written ?? [`${op}(${list(args)})`, LEVEL.atom];
    }
  }
}

function write({node}: Expr): Written {
  switch (node.kind) {
    case 'column':
      return [node.path.map(nameText).join('.'), LEVEL.atom];
    case 'literal':
      return [typeof node.value === 'string' ? quoteText(node.value) : String(node.value).toUpperCase(), LEVEL.atom];
    case 'number':
      return [node.text, node.text.startsWith('-') ? LEVEL.sign : LEVEL.atom];
    case 'param':
      if (!PARAMETER_NAME.test(node.name)) throw new WhereError('parameter', `${node.name} cannot name a parameter.`);
      return [`$${node.name}`, LEVEL.atom];
    case 'call':
      return writeCall(node.op, node.args);
    case 'cast': {
      const {arg, type, orNull} = node;
      const onText = arg.node.kind === 'literal' && typeof arg.node.value === 'string';
      if (onText && !orNull && /^(DATE|TIME|TIMESTAMP|TIMESTAMPTZ|INTERVAL)$/.test(type))
        return [`${type} ${format(arg)}`, LEVEL.atom];
      return [`${orNull ? 'TRY_CAST' : 'CAST'}(${format(arg)} AS ${type})`, LEVEL.atom];
    }
    case 'custom':
      return [
        `<${node.glsl === undefined ? 'custom' : 'glsl'} on ${node.columns.map(nameText).join(', ')}>`,
        LEVEL.atom
      ];
  }
}

/** The clause that parses to this tree. Code (`custom`, `glsl`) is shown as a placeholder that does not parse. */
export function format(expr: Expr): string {
  return write(expr)[0];
}
