import {type ReadonlySignal, signal} from '@preact/signals-core';

/** `abort` says that a newer job is waiting. `wasQueued` is true if this one had to wait for an earlier one. */
export type Job = (abort: AbortSignal, wasQueued: boolean) => Promise<void>;

/**
 * Runs one job at a time, and the latest wins: a new job replaces any that is waiting, and starts when the running
 * one returns. The running one may stop early when it is aborted, or finish if its result is still worth showing.
 */
export class Scheduler {
  readonly #busy = signal(false);
  #next?: Job;
  #running?: AbortController;

  /** `onError` does not hear of a job that fails after it was aborted. */
  constructor(private readonly onError: (error: Error) => void = error => reportError(error)) {}

  get busy(): ReadonlySignal<boolean> {
    return this.#busy;
  }

  /** Jobs start in a microtask, so of several that are asked for together only the last runs. */
  run(job: Job): void {
    this.cancel();
    this.#next = job;
    if (this.#busy.peek()) return;
    queueMicrotask(() => this.#drain());
    this.#busy.value = true;
  }

  cancel(): void {
    this.#next = undefined;
    this.#running?.abort();
  }

  async #drain(): Promise<void> {
    for (let wasQueued = false; this.#next; wasQueued = true) {
      const job = this.#next;
      this.#next = undefined;
      this.#running = new AbortController();
      const abort = this.#running.signal;
      try {
        await job(abort, wasQueued);
      } catch (error) {
        if (!abort.aborted) this.onError(error as Error);
      }
    }
    this.#running = undefined;
    this.#busy.value = false;
  }
}
