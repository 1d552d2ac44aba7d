import {DOMWidgetView} from '@jupyter-widgets/base';
import {type Explorer, explore, layer, type Options, type Source} from '../../src/explorer/index.js';
import type {ExplorerModel} from './model.js';

/** A run is reported once the view has been still for this long. */
const REPORT_MS = 250;

const differs = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b);

/** One layer's model, and what this view has taken from it. */
class Link {
  source?: Source;
  /** The model's options as this view last took or gave them. Passing an unchanged clause would undo typing. */
  synced: Options = {};
  readonly release: () => void;

  constructor(readonly model: ExplorerModel) {
    this.release = model.hold();
  }

  changesTo(options: Options): Options {
    const changed = Object.entries(options).filter(([name, value]) =>
      differs(value, this.synced[name as keyof Options])
    );
    this.synced = {...this.synced, ...options};
    return Object.fromEntries(changed);
  }

  /** What has changed in the model since it was last taken. */
  take(): {changes: Options; source?: Source} {
    const source = this.model.source();
    const isNew = source !== this.source;
    this.source = source;
    return {changes: this.changesTo(this.model.options), source: isNew ? source : undefined};
  }
}

export class ExplorerView extends DOMWidgetView {
  declare model: ExplorerModel;
  #explorer?: Explorer;
  #links: Link[] = [];
  #reporting?: ReturnType<typeof setTimeout>;

  override render(): void {
    this.#links = this.model.layers.map(model => new Link(model));
    for (const [index, {model}] of this.#links.entries()) this.listenTo(model, 'change', () => this.#sync(index));
    this.#sync(0);
  }

  override remove(): unknown {
    clearTimeout(this.#reporting);
    this.#explorer?.dispose();
    this.#explorer = undefined;
    for (const link of this.#links.splice(0)) link.release();
    this.el.replaceChildren();
    return super.remove();
  }

  async #sync(index: number): Promise<void> {
    try {
      if (!this.#explorer) return this.#open();
      const {changes, source} = this.#links[index].take();
      const target = this.#explorer.layers[index];
      if (source) await target.setData(source, changes);
      else if (Object.keys(changes).length > 0) await target.update(changes);
    } catch (error) {
      // The old picture would pass for the answer to the new state.
      this.#explorer?.dispose();
      this.#explorer = undefined;
      this.el.textContent = `wheredeck cannot show this: ${(error as Error).message}`;
    }
  }

  #open(): void {
    for (const link of this.#links) link.take();
    const explorer = explore(this.#links.map(({source, synced}) => layer(source as Source, synced)));
    explorer.addEventListener('change', event => this.#send(explorer, (event as CustomEvent).detail.layer));
    explorer.addEventListener('input', () => {
      clearTimeout(this.#reporting);
      this.#reporting = setTimeout(() => this.#report(explorer), REPORT_MS);
    });
    this.#explorer = explorer;
    this.el.replaceChildren(explorer);
  }

  #send(explorer: Explorer, index: number): void {
    const {where, params, slice} = explorer.layers[index];
    const changes = this.#links.map((link, i) => link.changesTo(i === index ? {where, params, slice} : {params}));
    // The kernel gives the parameters to the other layers itself, and does not send them back.
    for (const [i, {model}] of this.#links.entries()) {
      if (i === index) model.edit(changes[i]);
      else model.set_state({...changes[i]} as Parameters<ExplorerModel['set_state']>[0]);
    }
  }

  #report(explorer: Explorer): void {
    if (explorer !== this.#explorer) return;
    for (const [i, each] of explorer.layers.entries()) {
      if (each.count !== undefined) this.#links[i].model.report(each.explain({analyze: true}));
    }
  }
}
