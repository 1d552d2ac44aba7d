import {DOMWidgetView} from '@jupyter-widgets/base';
import {type Explorer, explore, type Options, type Source} from '../../src/explorer/index.js';
import type {ExplorerModel} from './model.js';

/** A run is reported once the view has been still for this long. */
const REPORT_MS = 250;

const differs = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b);

export class ExplorerView extends DOMWidgetView {
  declare model: ExplorerModel;
  #explorer?: Explorer;
  #source?: Source;
  /** The model's options as this view last took or gave them. Passing an unchanged clause would undo typing. */
  #synced: Options = {};
  #release?: () => void;
  #reporting?: ReturnType<typeof setTimeout>;

  override render(): void {
    this.#release = this.model.hold();
    this.#sync();
  }

  /** Called on every change of the model. */
  override update(): void {
    if (this.#release) this.#sync();
  }

  override remove(): unknown {
    clearTimeout(this.#reporting);
    this.#explorer?.dispose();
    this.#release?.();
    this.#explorer = this.#source = this.#release = undefined;
    this.el.replaceChildren();
    return super.remove();
  }

  #changesTo(options: Options): Options {
    const changed = Object.entries(options).filter(([name, value]) =>
      differs(value, this.#synced[name as keyof Options])
    );
    this.#synced = {...this.#synced, ...options};
    return Object.fromEntries(changed);
  }

  async #sync(): Promise<void> {
    const source = this.model.source();
    const changes = this.#changesTo(this.model.options);
    const isNew = source !== this.#source;
    this.#source = source;
    try {
      if (!this.#explorer) this.#open(source);
      else if (isNew) await this.#explorer.setData(source, changes);
      else if (Object.keys(changes).length > 0) await this.#explorer.update(changes);
    } catch (error) {
      // The old picture would pass for the answer to the new state.
      this.#explorer?.dispose();
      this.#explorer = undefined;
      this.el.textContent = `wheredeck cannot show this: ${(error as Error).message}`;
    }
  }

  #open(source: Source): void {
    const explorer = explore(source, this.#synced);
    explorer.addEventListener('change', () => {
      const {where, params, slice} = explorer;
      this.model.edit(this.#changesTo({where, params, slice}));
    });
    explorer.addEventListener('input', () => {
      clearTimeout(this.#reporting);
      this.#reporting = setTimeout(() => this.#report(explorer), REPORT_MS);
    });
    this.#explorer = explorer;
    this.el.replaceChildren(explorer);
  }

  #report(explorer: Explorer): void {
    if (explorer === this.#explorer && explorer.count !== undefined)
      this.model.report(explorer.explain({analyze: true}));
  }
}
