/** Tells when the user is about to move a control, so that an engine can get ready. */

/** A pointer that is only passing has left by then. */
const DWELL_MS = 120;

/** Calls `onReach` when the pointer rests on the element, and at each press, focus or key in it. */
export function watchReach(element: HTMLElement, onReach: () => void): () => void {
  const watching = new AbortController();
  const on = (type: string, listener: () => void): void =>
    element.addEventListener(type, listener, {signal: watching.signal});
  let dwelling: ReturnType<typeof setTimeout> | undefined;
  on('pointerenter', () => {
    dwelling = setTimeout(onReach, DWELL_MS);
  });
  on('pointerleave', () => clearTimeout(dwelling));
  for (const type of ['pointerdown', 'focusin', 'keydown']) on(type, onReach);
  return () => {
    clearTimeout(dwelling);
    watching.abort();
  };
}
