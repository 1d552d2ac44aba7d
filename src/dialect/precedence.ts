/** How tightly each operator binds, as in DuckDB. The parser and the formatter share it. */
export const LEVEL = {
  or: 1,
  and: 2,
  not: 3,
  is: 4,
  comparison: 5,
  membership: 6,
  concat: 7,
  sum: 8,
  product: 9,
  power: 10,
  zone: 11,
  sign: 12,
  atom: 13
} as const;

export const INFIX_LEVEL = new Map<string, number>([
  ...['=', '<>', '<', '<=', '>', '>='].map(op => [op, LEVEL.comparison] as const),
  ...'|| & | << >> -> ->> && @> <@ ^@ <->'.split(' ').map(op => [op, LEVEL.concat] as const),
  ...['+', '-'].map(op => [op, LEVEL.sum] as const),
  ...['*', '/', '//', '%'].map(op => [op, LEVEL.product] as const),
  ['^', LEVEL.power]
]);

const SPELLINGS: Record<string, string> = {'==': '=', '!=': '<>', '**': '^'};

export function operatorName(image: string): string {
  return SPELLINGS[image] ?? image;
}
