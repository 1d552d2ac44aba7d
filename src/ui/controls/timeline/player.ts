import {signal} from '@preact/signals-core';
import {Scheduler} from '../../../signals/scheduler.js';
import {sleep} from '../../../signals/waiting.js';
import {same} from '../../../types/same.js';
import {stepDuration} from '../slider.js';
import {clamp, lengthOf, type TimeWindow} from './time-window.js';

/** Moves a window along its timeline, until it is past the rows or something else moves it. */
export class Player {
  readonly isPlaying = signal(false);
  speed = 1;
  readonly #scheduler = new Scheduler();

  /** `isShown` says whether the timeline is still on the page. */
  constructor(
    private readonly window: TimeWindow,
    private readonly isShown: () => boolean
  ) {}

  toggle(): void {
    if (this.isPlaying.peek()) {
      this.stop();
      return;
    }
    this.isPlaying.value = true;
    this.#scheduler.run(async abort => {
      await this.#play(abort);
      if (!abort.aborted) this.stop();
    });
  }

  stop(): void {
    this.isPlaying.value = false;
    this.#scheduler.cancel();
  }

  async #play(abort: AbortSignal): Promise<void> {
    const {window} = this;
    const kept = window.kept.value;
    const isWhole = window.isWhole(kept);
    const [back, forward] = window.room(kept);
    // Each step is measured from here, so that the 31st comes back after a shorter month.
    let origin = isWhole ? window.opening() : kept;
    let at = isWhole ? 0 : forward > 0 ? 1 : back;
    for (let unit = window.unit.value; ; ) {
      const began = performance.now();
      const ms = stepDuration(lengthOf(window.view.value) / unit.ms) / this.speed;
      const drawn = window.keepInView(window.moved(origin, at));
      const shown = window.kept.value;
      await Promise.all([drawn, sleep(ms, abort)]);
      if (abort.aborted || !this.isShown() || !same(shown, window.kept.value) || window.room(shown)[1] === 0) return;
      if (unit !== window.unit.value) [origin, at, unit] = [shown, 0, window.unit.value];
      // Slow frames take longer steps, but none so long that it would pass over a row.
      at += clamp(Math.floor((performance.now() - began) / ms), 1, Math.floor(lengthOf(shown) / unit.ms));
    }
  }
}
