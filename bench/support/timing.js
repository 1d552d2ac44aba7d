export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The milliseconds that `work` took, and what it gave. */
export function timed(work) {
  const began = performance.now();
  const result = work();
  return {ms: performance.now() - began, result};
}

/** The median time of `rounds` calls of `work(round)`, after one more that warms up. Each waits for a quiet moment. */
export async function medianOf(rounds, work, pause = 200) {
  const times = [];
  for (let round = rounds; round >= 0; round--) {
    await new Promise(resolve => setTimeout(resolve, pause));
    const began = performance.now();
    await work(round);
    if (round < rounds) times.push(performance.now() - began);
  }
  return median(times);
}

export const counted = rows => (rows >= 1e6 ? `${rows / 1e6}M` : rows.toLocaleString('en-US'));

export function checkEqual(what, ...answers) {
  if (answers.some(answer => `${answer}` !== `${answers[0]}`))
    throw new Error(`${what} differ: ${answers.join(' against ')}`);
}

/** Ten times the rows may cost at most twelve times as much. */
export function growth(work, at1M, at10M, unit = 'ms') {
  const note = `${(at10M / at1M).toFixed(1)} times its figure at 1M`;
  return {
    work: `${work}, growth to 10M rows`,
    ours: at10M,
    peerName: '12 times 1M',
    peer: 12 * at1M,
    unit,
    target: 1,
    note
  };
}
