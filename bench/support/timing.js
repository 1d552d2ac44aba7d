export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The milliseconds that `work` took, and what it gave. */
export function timed(work) {
  const began = performance.now();
  const result = work();
  return {ms: performance.now() - began, result};
}
