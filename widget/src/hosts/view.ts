import {DOMWidgetView} from '@jupyter-widgets/base';
import type {ExplorerModel} from './model.js';
import {Mount} from './mount.js';
import {LIVE, STILL} from './saved-output.js';
import {stillOf} from './still.js';

/** The saved picture is taken once the view has been left alone for this long. */
const STILL_MS = 1000;

export class ExplorerView extends DOMWidgetView {
  declare model: ExplorerModel;
  #mount?: Mount;
  #waiting?: ReturnType<typeof setTimeout>;

  override render(): void {
    if (this.model.comm_live) this.el.classList.add(LIVE);
    for (const type of ['input', 'change', 'pointerup', 'wheel']) {
      this.el.addEventListener(type, () => this.#keepStill(), {capture: true, passive: true});
    }
    for (const model of [this.model, ...this.model.get('_over')]) this.listenTo(model, 'change', this.#keepStill);
    this.#mount = new Mount(this.el, this.model.layers);
  }

  override remove(): unknown {
    clearTimeout(this.#waiting);
    this.#mount?.dispose();
    // The model keeps its last view, and the mount would keep the columns.
    this.#mount = undefined;
    return super.remove();
  }

  #keepStill(): void {
    clearTimeout(this.#waiting);
    this.#waiting = setTimeout(async () => {
      const explorer = this.#mount?.explorer;
      if (explorer?.dataset.state === 'busy') this.#keepStill();
      if (!explorer?.layers.every(({count}) => count !== undefined) || explorer.dataset.state === 'busy') return;
      this.el.dispatchEvent(new CustomEvent(STILL, {bubbles: true, detail: await stillOf(explorer)}));
    }, STILL_MS);
  }
}
