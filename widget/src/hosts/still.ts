import {commas} from '../../../src/data/status-text.js';
import {toExpr} from '../../../src/dialect/parse.js';
import {html} from '../../../src/dom/elements.js';
import type {Explorer, ExplorerLayer} from '../../../src/explorer/index.js';
import {Scheduler} from '../../../src/signals/scheduler.js';
import {sleep, unlessAborted} from '../../../src/signals/waiting.js';
import {paramsIn} from '../../../src/spec/controls.js';
import {NothingToDraw} from '../../../src/ui/snapshot.js';
import {dataUrl} from './base64.js';
import {STILL, type Still, VIEW} from './stored-stills.js';

const MAX_SHOWN = 2000;
/** A still is taken once the view has been left alone for this long. */
const STILL_MS = 1000;

const cut = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);

function captionOf({where, params, slice, count}: ExplorerLayer): HTMLElement {
  const lines = [
    `WHERE ${where || 'TRUE'}`,
    ...paramsIn(toExpr(where)).map(name => `$${name} = ${JSON.stringify(params[name])}`),
    ...(slice ? [`Slice ${slice.map(commas).join(' – ')}`] : []),
    `${commas(count ?? 0)} ${count === 1 ? 'row' : 'rows'}`
  ];
  return html('pre', '', {}, lines.map(cut).join('\n'));
}

/** What an explorer shows, as HTML with no script and no rows. Undefined if it has yet to count its rows. */
export async function stillOf(explorer: Explorer): Promise<Still | undefined> {
  const isCounted = (): boolean => explorer.layers.every(({count}) => count !== undefined);
  if (!isCounted()) return undefined;
  const png = await explorer.toPNG().catch((error: Error) => error);
  if (!isCounted()) return undefined;
  const captions = explorer.layers.map(captionOf);
  const width = explorer.clientWidth;
  const picture =
    png instanceof Blob ? [html('img', '', {src: await dataUrl(png), width, alt: 'The matching rows'})] : [];
  return {
    html: html('div', '', {}, ...captions, ...picture, html('p', '', {}, 'Run the cell to explore.')).outerHTML,
    lacksPicture: !(png instanceof Blob || png instanceof NothingToDraw)
  };
}

/** Offers the still of the explorer in an element to be stored, whenever it has been left alone after a change. */
export class StillTaker {
  readonly #taking = new Scheduler();
  readonly #sightings = new IntersectionObserver(entries => {
    if (entries.at(-1)?.isIntersecting && !this.#hasPicture) this.request();
  });
  #hasPicture = false;

  constructor(
    private readonly element: HTMLElement,
    private readonly explorer: () => Explorer | undefined
  ) {
    element.classList.add(VIEW);
    for (const type of ['input', 'change', 'camera', 'pointerup', 'keyup', 'wheel']) {
      element.addEventListener(type, () => this.request(), {capture: true, passive: true});
    }
    this.#sightings.observe(element);
  }

  request(): void {
    this.#hasPicture = false;
    this.#taking.run(async abort => {
      do await sleep(STILL_MS, abort);
      while (this.explorer()?.state === 'busy');
      const explorer = this.explorer();
      const still = explorer && (await unlessAborted(stillOf(explorer), abort));
      if (!still) return;
      this.#hasPicture = !still.lacksPicture;
      this.element.dispatchEvent(new CustomEvent(STILL, {bubbles: true, detail: still}));
    });
  }

  dispose(): void {
    this.#taking.cancel();
    this.#sightings.disconnect();
  }
}
