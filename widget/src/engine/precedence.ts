// Keeps a view's background queries out of the way of those that it is waiting for.
import {signal} from '@preact/signals-core';

/**
 * A `needed` query stops any that runs in the `background`. One that is `racing` is needed too, but what runs in the
 * background will answer it and the moves that follow it, so both go on.
 */
export type Urgency = 'needed' | 'racing' | 'background';

export class Precedence {
  /** How many queries that the view waits for are in the engine. */
  readonly waiting = signal(0);
  /** Stops the query that runs in the background. */
  giveWay?: () => void;

  /** Gives what to call when the engine is done with the query. */
  enter(urgency: Urgency): () => void {
    if (urgency === 'background') {
      return () => {
        this.giveWay = undefined;
      };
    }
    this.waiting.value = this.waiting.peek() + 1;
    if (urgency === 'needed') this.giveWay?.();
    return () => {
      this.waiting.value = this.waiting.peek() - 1;
    };
  }
}
