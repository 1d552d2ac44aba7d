import type {DataFrame} from '../../frame/data-frame.js';
import type {Live} from '../live.js';
import type {Options} from '../options.js';
import type {Source} from '../source.js';
import {Clause} from './clause.js';
import {html, setText} from './dom.js';
import {LegendPanel} from './legend.js';
import {SliceControl} from './slice.js';
import {Status} from './status.js';

/** What a layer's controls need from the explorer that holds them. */
export interface Host {
  /** As `Live.update`, with shared options going to every layer. */
  update(changes: Options, source?: Source): Promise<void>;
  show(): void;
  fire(type: 'input' | 'change'): void;
}

/** From the most pressing. */
export const STATES = ['error', 'loading', 'busy', 'ready'] as const;

/** The controls of one layer: its clause above the picture, and its legend, status and slice below. */
export class LayerPanel {
  readonly #clause = new Clause(where => this.edit({where}));
  readonly #slice = new SliceControl(slice => this.edit({slice}));
  readonly #status = new Status();
  readonly #legend = new LegendPanel();
  readonly #names: HTMLElement[] = [];
  readonly above: HTMLElement[];
  readonly over: HTMLElement[] = [this.#status.progress];
  readonly messages = this.#clause.messages;
  readonly below: HTMLElement[];
  #announced?: DataFrame;

  /** Only a layer that is one of several has a `defaultName`, and shows its name. */
  constructor(
    readonly live: Live,
    private readonly host: Host,
    private readonly defaultName?: string
  ) {
    const footer = html('div', 'footer', {}, this.#status.element, this.#slice.element);
    this.above = [this.#clause.element];
    this.below = [this.#legend.element, footer];
    if (defaultName) {
      for (const part of [this.#clause.element, footer]) {
        const name = html('span', 'name');
        part.prepend(name);
        this.#names.push(name);
      }
    }
    this.#clause.reset(live.settings);
  }

  get state(): (typeof STATES)[number] {
    const {live} = this;
    return this.#clause.typo || this.#problem ? 'error' : live.loading ? 'loading' : live.busy ? 'busy' : 'ready';
  }

  get #problem(): string | undefined {
    return this.live.failure?.message ?? this.live.shown?.marks?.problem;
  }

  show(): void {
    const {settings, shown, source} = this.live;
    this.#clause.show(settings, this.#problem);
    this.#status.show(this.live);
    this.#slice.show(settings.options.slice, source.numRows);
    this.#legend.show(shown?.colors.legend, shown?.settings.sizeColumn);
    const plain = shown && !shown.colors.codes ? `rgb(${shown.colors.palette.subarray(0, 3)})` : '';
    for (const name of this.#names) {
      setText(name, settings.options.name ?? this.defaultName ?? '');
      name.style.borderColor = plain;
    }
  }

  /** Fires `input` if there is a new value. */
  announce(): void {
    if (this.live.value === this.#announced) return;
    this.#announced = this.live.value;
    this.host.fire('input');
  }

  /** A change by the user. What is wrong with it is shown, not thrown. */
  async edit(changes: Options): Promise<void> {
    const {host} = this;
    const {where} = changes;
    const before = this.live.settings;
    let accepted = false;
    try {
      const done = host.update(changes);
      if (where !== undefined) this.#clause.typo = undefined;
      host.show();
      accepted = where === undefined || where !== before.options.where;
      if (accepted) host.fire('change');
      await done;
    } catch (error) {
      if (where === this.#clause.text) this.#clause.typo = error as Error;
      host.show();
      // It failed only when it ran, so listeners must hear that the clause went back.
      if (accepted) host.fire('change');
    }
  }

  /** A change from code. */
  async update(changes: Options = {}, source?: Source): Promise<void> {
    const {live, host} = this;
    // The clause in force, sent again, must not wipe out what the user is in the middle of typing.
    const keepText =
      changes.where === undefined || (this.#clause.focused && changes.where === live.settings.options.where);
    const done = host.update(changes, source);
    const reset = (): void => {
      if (!keepText) this.#clause.reset(live.settings);
      host.show();
    };
    reset();
    await done.catch(error => {
      reset();
      throw error;
    });
  }
}
