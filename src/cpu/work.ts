/** Well under the 50 ms at which input feels blocked, since a slice may share its task with other work. */
const SLICE_MS = 8;

/** Long work, which yields wherever it may be paused. */
export type Work<Result> = Generator<void, Result>;

const queue: (() => void)[] = [];
let channel: MessageChannel | undefined;

/** A message, since a background tab holds timers back for a second each. */
function nextTask(): Promise<void> {
  if (typeof document === 'undefined') return new Promise(resolve => setTimeout(resolve));
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => queue.shift()?.();
  }
  channel.port2.postMessage(0);
  return new Promise(resolve => queue.push(resolve));
}

function runSlice<Result>(work: Work<Result>): IteratorResult<void, Result> {
  const deadline = performance.now() + SLICE_MS;
  let step = work.next();
  while (!step.done && performance.now() < deadline) step = work.next();
  return step;
}

/** Runs `work` in short tasks. */
export async function inSlices<Result>(work: Work<Result>): Promise<Result> {
  for (;;) {
    await nextTask();
    const step = runSlice(work);
    if (step.done) return step.value;
  }
}

/** As `inSlices`, but the first slice is run in this task. */
export async function atOnce<Result>(work: Work<Result>): Promise<Result> {
  const step = runSlice(work);
  return step.done ? step.value : inSlices(work);
}

/** Does the work once for each key, for as long as the key lives. */
export function onceEach<Key extends object, Result>(work: (key: Key) => Work<Result>): (key: Key) => Promise<Result> {
  const results = new WeakMap<Key, Promise<Result>>();
  return key => {
    if (!results.has(key)) results.set(key, inSlices(work(key)));
    return results.get(key) as Promise<Result>;
  };
}

/** Runs `work` to its end without a pause. */
export function inOneGo<Result>(work: Work<Result>): Result {
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value;
}
