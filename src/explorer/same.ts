/** Whether two lists hold the very same things, which is how the explorer tells that work need not be redone. */
export function same(now: readonly unknown[], before: readonly unknown[] | undefined): boolean {
  return now.length === before?.length && now.every((item, i) => item === before[i]);
}
