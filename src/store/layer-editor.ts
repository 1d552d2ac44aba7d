import {batch, computed, type Signal, signal} from '@preact/signals-core';
import type {Source} from '../data/source.js';
import {changeDraft} from '../dialect/draft.js';
import {format} from '../dialect/format.js';
import {toExpr} from '../dialect/parse.js';
import {walk} from '../functions/bound.js';
import type {Diagnostic} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import type {Range} from '../scales/legend.js';
import {Scheduler} from '../signals/scheduler.js';
import {sleep, unlessAborted} from '../signals/waiting.js';
import type {Subject} from '../spec/channels.js';
import type {Slice} from '../spec/options/rows.js';
import type {Options} from '../spec/options.js';
import {whyNoMap} from '../spec/positions.js';
import {librariesLoading} from '../types/on-demand.js';
import {same} from '../types/same.js';
import type {Filter} from './column-tests.js';
import type {History, LayerState, Restorable} from './history.js';
import type {LayerStore} from './layer-store.js';
import {ParamDefaults} from './param-defaults.js';
import {type Axis, isLimitedByParams, pickRange} from './ranges.js';
import {SelectedRow} from './selected-row.js';
import type {ViewStore} from './view-store.js';

/** From the most pressing. */
export const STATES = ['error', 'loading', 'busy', 'ready'] as const;
export type State = (typeof STATES)[number];

/** Keystrokes this close together are one change, to undo and to those who listen for `input`. */
const TYPING_MS = 400;

const flat = (params: Params): unknown[] => Object.entries(params).flat();

export interface EditListener {
  /** An edit by the user has been accepted. */
  onChange(): void;
  onGesture(): void;
}

/** The edits that can be made to one layer, by typing, by gestures and from code, and the text in its box. */
export class LayerEditor implements Restorable {
  readonly store: LayerStore;
  readonly selected: SelectedRow;
  /** The text in the box. It differs from the clause in force while it has a mistake. */
  readonly draft: Signal<string>;
  /** What is wrong with that text. */
  readonly typo = signal<Partial<Diagnostic> | undefined>(undefined);
  readonly hasFocus = signal(false);
  /** Asked for the values of a typed clause's parameters, before any are made up. */
  findParams?: (text: string) => Promise<Params>;
  /** The clause that the user typed over while the data had no schema. */
  #typedOver?: Options['where'];

  readonly #where = computed(() => this.store.layer.options.where ?? '');
  readonly #text = computed(() => {
    const where = this.#where.value;
    return typeof where === 'string' ? where : format(where);
  });
  /** The predicate holds code, so the user cannot change it. */
  readonly readOnly = computed(
    () =>
      typeof this.#where.value !== 'string' &&
      [...walk(this.store.layer.clause.root)].some(({kind}) => kind === 'custom')
  );
  /** The clause in force, as gestures see it. It is empty if the predicate holds code. */
  readonly clause = computed(() => (this.readOnly.value ? '' : this.#text.value));
  readonly filter = computed((): Filter => ({clause: this.clause.value, params: this.store.layer.params}));

  /** Why the layer shows nothing, or something old. */
  readonly problem = computed((): string | undefined => {
    const {failure, status, result, layer, provider} = this.store;
    return (
      (failure.value ?? status.value.failure)?.message ??
      result.value?.placement?.problem ??
      this.view.drawingProblem.value ??
      (layer.position || this.view.drawsNothing ? undefined : whyNoMap(provider.source.fields))
    );
  });

  readonly #defaults = new ParamDefaults();
  /** Finds first values for the parameters of some text, before that text takes effect. */
  readonly #supplying = new Scheduler(error => {
    this.typo.value = error;
  });
  readonly #typing = new Scheduler();
  readonly isTyping = this.#typing.busy;

  readonly state = computed((): State => {
    if (this.typo.value || this.problem.value) return 'error';
    if (this.store.status.value.state === 'loading') return 'loading';
    return this.#supplying.busy.value || !this.store.isSettled || this.view.frame.value !== 'done' ? 'busy' : 'ready';
  });

  /** The first picture has been drawn, or is held up. Code that it does not need may now load. */
  readonly isPastFirstPicture = computed(() => {
    const {isFiltering, result, failure, status, provider} = this.store;
    const isHeldUp = failure.value ?? status.value.failure ?? provider.source.stalled;
    const isWaitingForEngine = status.value.state === 'busy';
    return (
      !isFiltering.value && this.view.frame.value === 'done' && Boolean(result.value || isHeldUp || isWaitingForEngine)
    );
  });

  constructor(
    readonly view: ViewStore,
    readonly index: number,
    readonly history: History,
    private readonly listener: EditListener
  ) {
    this.store = view.layers[index];
    this.selected = new SelectedRow(view, index, changes => this.attempt(changes));
    this.draft = signal(this.#text.peek());
    history.add(this);
    view.lifetime.addEventListener('abort', () => {
      this.#supplying.cancel();
      this.#typing.cancel();
    });
  }

  /** A change by the user. Resolves when it is drawn, to the error if there was one. */
  async attempt(changes: Options): Promise<Error | undefined> {
    const {where, params} = changes;
    const before = this.#where.peek();
    let isAccepted = false;
    try {
      const done = this.view.update(this.index, changes);
      if (where !== undefined) this.typo.value = undefined;
      isAccepted = where === undefined || params !== undefined || where !== before;
      if (isAccepted) this.listener.onChange();
      await done;
      return undefined;
    } catch (error) {
      // It failed only when it ran, so listeners must hear that the clause went back.
      if (isAccepted) this.listener.onChange();
      return error as Error;
    }
  }

  /** As `attempt`, but an error is shown under the box. */
  async edit(changes: Options): Promise<void> {
    const error = await this.attempt(changes);
    // An edit that was accepted may have given way since, and then says nothing of the text in the box.
    const tried = error ? changes.where : undefined;
    if ((tried ?? this.#text.peek()) === this.draft.peek()) this.typo.value = error;
  }

  /** A move of a parameter's control. */
  setParams(params: Params): Promise<void> {
    this.history.beginEdit(`parameters ${this.index}`);
    return this.edit({params: {...this.view.shared.params, ...params}});
  }

  setSlice(slice: Slice | null): Promise<void> {
    this.history.beginEdit(`slice ${this.index}`);
    return this.edit({slice});
  }

  /** A gesture's change to the clause, with any parameters that it brings. */
  rewrite(change: (clause: string) => string, given?: Params): void {
    this.pick(({clause, params}) => ({clause: change(clause), params}), given);
  }

  /** A gesture that may also move parameters. Unfinished text in the box gets the same change, and stays. */
  pick(change: (filter: Filter) => Filter, given?: Params): void {
    if (this.readOnly.peek()) return;
    const [before, typed] = [this.filter.peek(), this.draft.peek()];
    const {clause, params} = change(before);
    const changeText = (text: string): string => change({...before, clause: text}).clause;
    const draft = typed === before.clause ? clause : changeDraft(typed, changeText, this.typo.peek()?.span?.start);
    this.history.beginEdit('gesture');
    batch(() => {
      this.#setDraft(draft);
      this.#write(clause, given, params);
      if (draft !== clause) this.#submit();
    });
    this.listener.onGesture();
  }

  /** Keeps a range of a column, or with none lets go. It waits for the column's ends only if a parameter may need them. */
  pickRange(subject: Subject, range?: Range): void {
    const {expr, type} = subject;
    const apply = (axis: Axis): void => this.pick(filter => pickRange(filter, expr, axis, range));
    if (!isLimitedByParams(this.clause.peek(), expr)) apply({type});
    else this.store.provider.summaries.spread(subject).then(apply, error => (this.store.failure.value = error));
  }

  /** New text in the box. Keystrokes are undone together up to a pause, and anything else, such as a paste, alone. */
  type(text: string, isKeystroke = true): void {
    if (!this.isTyping.peek()) this.history.endStep();
    this.history.beginEdit(isKeystroke ? `typing ${this.index}` : undefined);
    this.#typing.run(abort => sleep(TYPING_MS, abort));
    this.draft.value = text;
    this.#submit();
  }

  save(): LayerState {
    const {slice = null} = this.store.entry.peek().layer.options;
    return {draft: this.draft.peek(), where: this.#where.peek(), slice};
  }

  restore({draft, where, slice}: LayerState, params: Params): void {
    this.#supplying.cancel();
    this.#setDraft(draft);
    this.edit({where, slice, params});
    this.#defaults.restored(toExpr(where), this.store.provider.source.fields);
    if (draft !== this.#text.peek()) this.#submit();
  }

  /** A change from code. It can be undone if it replaces the text in the box. */
  async update(changes: Options, source?: Source): Promise<void> {
    // The clause in force, sent again, must not wipe out what the user is in the middle of typing.
    const keepsDraft = changes.where === undefined || (this.hasFocus.peek() && changes.where === this.#where.peek());
    // Nor must a kernel's refusal of a pattern that cannot be checked here until its library has loaded.
    const checking =
      this.hasFocus.peek() && changes.where === this.store.result.peek()?.layer.options.where && librariesLoading();
    const replacesText = !keepsDraft && !checking && changes.where !== this.draft.peek();
    if (replacesText) this.history.beginEdit();
    else this.history.settle();
    const done = this.#updateOrFallBack(changes, source);
    if (changes.where !== undefined || (source && !source.hasNoSchema)) this.#typedOver = undefined;
    // The mistake may have been in a value that was found for the text, and has changed since.
    if (this.findParams && keepsDraft && this.typo.peek()) this.#submit();
    if (checking && !keepsDraft)
      checking.then(
        () => this.#write(this.draft.peek()),
        () => {}
      );
    if (keepsDraft || checking) return done;
    this.#supplying.cancel();
    this.#setDraft(this.#text.peek());
    await done.catch(error => {
      this.#setDraft(this.#text.peek());
      throw error;
    });
  }

  /** A clause that was typed before there was a schema must not keep the data out. It is tried as if typed now. */
  #updateOrFallBack(changes: Options, source?: Source): Promise<void> {
    try {
      return this.view.update(this.index, changes, source);
    } catch (error) {
      if (!source || this.#typedOver === undefined || changes.where !== undefined) throw error;
      const done = this.view.update(this.index, {...changes, where: this.#typedOver}, source);
      this.listener.onChange();
      this.#submit();
      return done;
    }
  }

  #submit(): void {
    const [text, {findParams}] = [this.draft.peek(), this];
    if (!findParams) this.#write(text);
    else this.#supplying.run(async abort => this.#write(text, await unlessAborted(findParams(text), abort)));
  }

  #setDraft(text: string): void {
    batch(() => {
      this.draft.value = text;
      this.typo.value = undefined;
    });
  }

  #write(where: string, given?: Params, current = this.store.layer.params): void {
    const {view, store, index} = this;
    // A layer's name needs no value made up for it, and is not one of the view's parameters.
    const layers = view.layerParams(index);
    const apply = (all: Params): void => {
      const params = Object.fromEntries(Object.entries(all).filter(([name, value]) => value !== layers[name]));
      this.edit(same(flat(params), flat(view.shared.params ?? {})) ? {where} : {where, params});
    };
    this.#supplying.cancel();
    if (store.provider.source.hasNoSchema) {
      this.#typedOver ??= this.#where.peek();
      apply({...current, ...given});
      return;
    }
    try {
      const params = this.#defaults.paramsFor(
        where,
        store.provider,
        {...layers, ...current},
        view.paramsOutside(index),
        given
      );
      if (params instanceof Promise) {
        // The job hears of a failure, unless a newer text has replaced it.
        params.catch(() => {});
        this.#supplying.run(async abort => apply(await unlessAborted(params, abort)));
      } else apply(params);
    } catch (error) {
      this.typo.value = error as Error;
    }
  }
}
