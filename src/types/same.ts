/** Whether two lists hold the very same things, which is how the explorer tells that work need not be redone. */
export function same(now: readonly unknown[], before: readonly unknown[] | undefined): boolean {
  return now.length === before?.length && now.every((item, i) => item === before[i]);
}

/** Calls `make` only when the keys differ from the last call's. */
export function lastOf<Made>(): (keys: readonly unknown[], make: () => Made) => Made {
  let last: {keys: readonly unknown[]; made: Made} | undefined;
  return (keys, make) => {
    if (!last || !same(keys, last.keys)) last = {keys, made: make()};
    return last.made;
  };
}
