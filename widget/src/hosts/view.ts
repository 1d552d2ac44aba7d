import {DOMWidgetView} from '@jupyter-widgets/base';
import type {ExplorerModel} from './model.js';
import {Mount} from './mount.js';
import {LIVE} from './saved-output.js';
import {StillTaker} from './still.js';

export class ExplorerView extends DOMWidgetView {
  declare model: ExplorerModel;
  #mount?: Mount;
  #stills?: StillTaker;

  override render(): void {
    if (this.model.comm_live) this.el.classList.add(LIVE);
    this.#stills = new StillTaker(this.el, () => this.#mount?.explorer);
    for (const model of [this.model, ...this.model.get('_over')]) {
      this.listenTo(model, 'change', () => this.#stills?.request());
    }
    this.#mount = new Mount(this.el, this.model.layers);
  }

  override remove(): unknown {
    this.#stills?.dispose();
    this.#mount?.dispose();
    // The model keeps its last view, and the mount would keep the columns.
    this.#mount = undefined;
    return super.remove();
  }
}
