/** How long a frame may take during a gesture. */
const BUDGET_MS = 40;
const LEAST_POINTS = 1 << 14;

/** Learns how many points this machine draws within the budget. */
export class FrameBudget {
  /** Until a frame has been timed, about that of software rendering. */
  #pointsPerMs = 2000;

  /** A power of two, so that the part that is drawn holds still from frame to frame. */
  get points(): number {
    return Math.max(LEAST_POINTS, 2 ** Math.round(Math.log2(this.#pointsPerMs * BUDGET_MS)));
  }

  /** The full frame would take so long that a part is worth showing first, even outside a gesture. */
  isSlow(points: number): boolean {
    return points > this.points * 16;
  }

  record(points: number, ms: number): void {
    // A small frame's time is mostly overhead.
    if (points >= LEAST_POINTS) this.#pointsPerMs = Math.sqrt((this.#pointsPerMs * points) / Math.max(ms, 1));
  }
}
