import {GESTURE_MS} from '../../../src/store/layer-store.js';
import {type Asking, sleep} from './client.js';

export interface Task {
  /** Equal for tasks that would do the same. */
  key: string;
  run(how: Asking): Promise<void>;
}

/** Runs one task at a time. A newer one cancels the one before, and one that has failed is not tried again at once. */
export class Tasks {
  /** From 0 to 1 while one runs, and NaN if that is not known. */
  progress?: number;
  failure?: Error;
  #key?: string;
  #stop?: AbortController;

  constructor(
    private readonly onEnd: () => void,
    private readonly onProgress: () => void
  ) {}

  /** A task that overtakes another, or is `gradual`, waits to see whether the gesture goes on. */
  async want(task: Task | undefined, gradual = false): Promise<void> {
    if (task?.key === this.#key) return;
    const waits = gradual || this.progress !== undefined;
    this.#stop?.abort();
    [this.#key, this.failure, this.progress] = [task?.key, undefined, task && Number.NaN];
    if (!task) return;
    this.#stop = new AbortController();
    const {signal} = this.#stop;
    const onProgress = (share = Number.NaN): void => {
      if (Object.is(share, this.progress)) return;
      this.progress = share;
      this.onProgress();
    };
    try {
      if (waits) await sleep(GESTURE_MS, signal);
      await task.run({signal, onProgress});
      if (signal.aborted) return;
      this.#key = undefined;
    } catch (error) {
      if (signal.aborted) return;
      this.failure = error as Error;
    }
    this.progress = undefined;
    this.onEnd();
  }
}
