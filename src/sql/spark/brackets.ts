/**
 * To tell a bracket from a row or a subquery, and CAST from a call, Spark's parser reads on to the end of it. It keeps
 * several kilobytes for each token that it reads so, for as long as the driver lives, and nesting multiplies that.
 * A call needs no looking ahead, and the optimiser drops a `coalesce` of one value.
 */
const LONGEST_BRACKETED = 100;
const TOKENS = /'[^']*'|`[^`]*`|(?:\bIN |\w+)?\(|\)/g;

export function withCallsForBrackets(sql: string): string {
  const open: RegExpExecArray[] = [];
  const long = new Set<number>();
  for (const token of sql.matchAll(TOKENS)) {
    if (token[0].endsWith('(')) open.push(token);
    const start = token[0] === ')' ? open.pop() : undefined;
    if (start?.[0] === '(' && token.index - start.index > LONGEST_BRACKETED) long.add(start.index);
  }
  return sql.replace(TOKENS, (token, at) => (long.has(at) ? 'coalesce(' : token));
}
