/** Effects and waits that end when an AbortSignal says so. */
import {effect, type ReadonlySignal} from '@preact/signals-core';

/** Changes this close together are one gesture. */
export const GESTURE_MS = 150;

/** Runs `react` now, and again whenever a signal that it read changes, until `lifetime` aborts. */
export function watch(lifetime: AbortSignal, react: () => void): void {
  if (lifetime.aborted) return;
  lifetime.addEventListener(
    'abort',
    effect(() => void react())
  );
}

/** Makes the running effect depend on signals whose values it has no use for. */
export function track(...signals: ReadonlySignal<unknown>[]): void {
  for (const each of signals) each.value;
}

/** As `work`, but it rejects as soon as `abort` does. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, abort: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(abort.reason);
    if (abort.aborted) stop();
    abort.addEventListener('abort', stop);
    work.then(resolve, reject).then(() => abort.removeEventListener('abort', stop));
  });
}

export function sleep(ms: number, abort: AbortSignal): Promise<void> {
  return unlessAborted(new Promise(resolve => setTimeout(resolve, ms)), abort);
}

/** The first truthy value of `read`, which is tried again whenever a signal that it read changes. */
export async function until<Value>(read: () => Value | undefined | false, abort: AbortSignal): Promise<Value> {
  let stop = (): void => {};
  const found = new Promise<Value>((resolve, reject) => {
    stop = effect(() => {
      try {
        const value = read();
        if (value) resolve(value);
      } catch (error) {
        reject(error);
      }
    });
  });
  try {
    return await unlessAborted(found, abort);
  } finally {
    stop();
  }
}
