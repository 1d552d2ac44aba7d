import {Shelf} from '../data/column-loader.js';
import type {Source} from '../data/source.js';
import {format} from '../dialect/format.js';
import {html, setText} from '../dom/elements.js';
import {type Changes, untag} from '../explorer/inputs.js';
import type {DataFrame} from '../frame/data-frame.js';
import {walk} from '../functions/bound.js';
import type {Params} from '../predicate/expr.js';
import {densityLegend, type Legend} from '../scales/colors.js';
import type {Options} from '../spec/options.js';
import type {Live} from '../store/layer-store.js';
import {ParamSupply} from '../store/param-defaults.js';
import {librariesLoading} from '../types/on-demand.js';
import {lastOf, same} from '../types/same.js';
import {Parameters} from './controls/parameters.js';
import {SliceControl} from './controls/slice.js';
import {Clause} from './editor/clause-box.js';
import {LegendPanel} from './legend.js';
import type {Workspace} from './panel.js';
import {Status} from './status.js';

/** What a layer's controls need from the explorer that holds them. */
export interface Host {
  /** As `Live.update`, with shared options going to every layer. */
  update(changes: Options, source?: Source): Promise<void>;
  show(): void;
  fire(type: 'input' | 'change'): void;
  /** The parameters that are used outside this layer's clause. */
  paramsElsewhere(): string[];
  /** The count of the fullest cell, if the layer is drawn as density. */
  densest(): number | undefined;
  /** The buttons that open the layer's panels. */
  tabs(space: Workspace): HTMLElement;
}

/** From the most pressing. */
export const STATES = ['error', 'loading', 'busy', 'ready'] as const;

/** Keystrokes this close together are one change, to those who listen for `input`. */
const TYPING_MS = 400;

const flat = (params: Params): unknown[] => Object.entries(params).flat();

/** The controls of one layer: its clause and parameters above the picture, and its legend and status below. */
export class LayerPanel implements Workspace {
  readonly shelf = new Shelf(() => this.live);
  readonly #clause = new Clause(this, text => this.#type(text));
  readonly #parameters = new Parameters(this);
  readonly #supply = new ParamSupply();
  readonly #slice = new SliceControl(slice => this.edit({slice}));
  readonly #status = new Status();
  readonly #legend = new LegendPanel(this);
  readonly #densityLegend = lastOf<Legend>();
  readonly #reading = lastOf<{text: string; readOnly: boolean}>();
  readonly #names: HTMLElement[] = [];
  readonly above = [this.#clause.element, this.#parameters.element];
  readonly over: HTMLElement[] = [this.#status.progress];
  readonly messages = this.#clause.messages;
  readonly legend = this.#legend.element;
  readonly footer: HTMLElement;
  #announced?: DataFrame;
  #typing?: ReturnType<typeof setTimeout>;
  /** The text that is waiting for first values for its parameters. */
  #unsupplied?: {where: string};

  /** Only a layer that is one of several has a `defaultName`, and shows its name. */
  constructor(
    readonly live: Live,
    private readonly host: Host,
    private readonly defaultName?: string
  ) {
    this.footer = html('div', 'footer', {}, this.#status.element, this.#slice.element, host.tabs(this));
    if (defaultName) {
      for (const part of [this.#clause.element, this.footer]) {
        const name = html('span', 'name');
        part.prepend(name);
        this.#names.push(name);
      }
    }
    this.#clause.reset(this.#read.text);
  }

  get state(): (typeof STATES)[number] {
    const {loading, busy, visit} = this.live;
    if (this.#clause.typo || this.#problem) return 'error';
    return loading ? 'loading' : busy || this.#unsupplied || visit?.progress !== undefined ? 'busy' : 'ready';
  }

  get text(): string {
    return this.readOnly ? '' : this.#read.text;
  }

  get readOnly(): boolean {
    return this.#read.readOnly;
  }

  get #read(): {text: string; readOnly: boolean} {
    const {options, clause} = this.live.settings;
    const where = options.where ?? '';
    return this.#reading([where], () =>
      typeof where === 'string'
        ? {text: where, readOnly: false}
        : {text: format(where), readOnly: [...walk(clause.root)].some(node => node.kind === 'custom')}
    );
  }

  get #problem(): string | undefined {
    const {failure, visit, shown} = this.live;
    return (failure ?? visit?.failure)?.message ?? shown?.marks?.problem;
  }

  show(): void {
    const {settings, shown, data} = this.live;
    this.shelf.check();
    this.#clause.show(this.#problem);
    this.#parameters.show();
    this.#status.show(this.live);
    this.#slice.show(settings.options.slice, data.numRows, data.engine?.unordered);
    const densest = this.host.densest();
    if (densest !== undefined) this.#legend.show(this.#densityLegend([densest], () => densityLegend(densest)));
    else this.#legend.show(shown?.colors.legend, shown?.settings.color, shown?.settings.size?.name);
    const plain = shown && !shown.colors.codes ? `rgb(${shown.colors.palette.subarray(0, 3)})` : '';
    for (const name of this.#names) {
      setText(name, settings.options.name ?? this.defaultName ?? '');
      name.style.borderColor = plain;
    }
  }

  dispose(): void {
    clearTimeout(this.#typing);
    this.#clause.dispose();
    this.#parameters.dispose();
    this.#slice.stop();
  }

  /** Fires `input` if there is a new value, and the user is not in the middle of typing. */
  announce(): void {
    if (this.#typing || this.live.value === this.#announced) return;
    this.#announced = this.live.value;
    this.host.fire('input');
  }

  async attempt(changes: Options): Promise<Error | undefined> {
    const {host} = this;
    const {where, params} = changes;
    const before = this.live.settings;
    let accepted = false;
    try {
      const done = host.update(changes);
      if (where !== undefined) this.#clause.typo = undefined;
      host.show();
      // A pattern cannot be judged until its library is here, and listeners must not hear of a bad one.
      if (librariesLoading()) await done;
      accepted = where === undefined || params !== undefined || where !== before.options.where;
      if (accepted) host.fire('change');
      await done;
      return undefined;
    } catch (error) {
      // It failed only when it ran, so listeners must hear that the clause went back.
      if (accepted) host.fire('change');
      return error as Error;
    }
  }

  async edit(changes: Options): Promise<void> {
    const error = await this.attempt(changes);
    const isCurrent = (changes.where ?? this.#read.text) === this.#clause.text;
    if (!isCurrent || error === this.#clause.typo) return;
    this.#clause.typo = error;
    this.host.show();
  }

  async rewrite(change: (clause: string) => string, params?: Params | null): Promise<void> {
    if (this.readOnly) return;
    const where = change(this.text);
    this.#clause.reset(where);
    await this.#write(where, params ?? undefined);
  }

  #type(text: string): void {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = undefined;
      // Otherwise the result that is on its way is announced when it comes.
      if (!this.live.busy) this.announce();
    }, TYPING_MS);
    this.#write(text);
  }

  async #write(where: string, given?: Params): Promise<void> {
    const waiting = {where};
    this.#unsupplied = waiting;
    let params: Params;
    try {
      const supplied = this.#supply.paramsFor(this, where, this.host.paramsElsewhere(), given);
      if (supplied instanceof Promise) this.host.show();
      params = supplied instanceof Promise ? await supplied : supplied;
    } catch (error) {
      if (this.#unsupplied !== waiting) return;
      [this.#unsupplied, this.#clause.typo] = [undefined, error as Error];
      this.host.show();
      return;
    }
    if (this.#unsupplied !== waiting) return;
    this.#unsupplied = undefined;
    const unchanged = same(flat(params), flat(this.live.settings.options.params ?? {}));
    await this.edit(unchanged ? {where} : {where, params});
  }

  /** A change from code. */
  async update(given: Changes = {}, source?: Source): Promise<void> {
    const {live, host} = this;
    const changes = untag(given, live.settings.options.params, host.paramsElsewhere());
    // The clause in force, sent again, must not wipe out what the user is in the middle of typing.
    const keepText =
      changes.where === undefined || (this.#clause.focused && changes.where === live.settings.options.where);
    const done = host.update(changes, source);
    if (!keepText) this.#unsupplied = undefined;
    const reset = (): void => {
      if (!keepText) this.#clause.reset(this.#read.text);
      host.show();
    };
    reset();
    await done.catch(error => {
      reset();
      throw error;
    });
  }
}
