import {commas, html, setText} from '../dom/elements.js';
import type {Live} from '../store/layer-store.js';

export const unplacedText = (rows: number): string =>
  rows > 0 ? `${commas(rows)} ${rows === 1 ? 'has' : 'have'} no position` : '';

/** A count is given only for whole columns. */
export function statusText(live: Live): string {
  if (live.visit) return live.visit.status(live);
  const {source, shown, settings, loadedRows} = live;
  const total = source.only?.count ?? source.numRows;
  const current = shown?.source === source ? shown : undefined;
  if (live.loading) {
    const had = current?.complete ? [...current.settings.need.exact, ...current.settings.need.drawn] : undefined;
    const awaited = [...new Set([...settings.need.exact, ...settings.need.drawn])].filter(
      name => had?.includes(name) === false
    );
    const what = awaited.length > 0 ? `Waiting for ${awaited.join(', ')}` : 'Loading';
    return [`${what}… ${Math.floor((loadedRows / source.numRows) * 100)}%`, source.stalled].filter(Boolean).join(' · ');
  }
  if (current?.rows !== source.numRows) return live.failure ? 'No count' : 'Filtering…';
  const {kept, unplaced, evaluation, marks} = current;
  return [
    `${commas(kept.count)} of ${commas(total)} rows`,
    unplacedText(unplaced),
    !marks && 'nothing is drawn without geometry or two columns of numbers',
    evaluation.fallback && `counted on the CPU: ${evaluation.fallback}`,
    source.stalled
  ]
    .filter(Boolean)
    .join(' · ');
}

export class Status {
  readonly element = html('div', 'status', {role: 'status'});
  readonly progress = html('progress', '', {'aria-label': 'Rows loaded'});

  show(live: Live): void {
    setText(this.element, statusText(live));
    // What an engine is doing changes in length, and must not move the controls beside it.
    this.element.style.flexBasis = live.data.engine ? '80%' : '';
    const asking = live.visit?.progress;
    this.progress.hidden = asking === undefined && (!live.loading || live.visit?.failure !== undefined);
    this.progress.value = (asking ?? live.loadedRows / (live.source.numRows || 1)) || 0;
  }
}
