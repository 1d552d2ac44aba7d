import {Edits} from '../wire/edits.js';
import type {PrintRequest, State} from '../wire/protocol.js';
import type {Wire} from '../wire/wire.js';
import type {AnyModel, Listener} from './any-model.js';
import {kernelOf, sendToMainShell, whenGone} from './lab-kernel.js';

/** One layer's state as a view sees it: the kernel's, with the page's unconfirmed edits in front. */
export class Channel {
  /** Every layer of the picture, this one included. */
  layers: readonly Channel[] = [this];
  /** Called when the kernel asks for a picture. */
  onPrint?: (request: PrintRequest) => void;
  readonly #edits = new Edits((message, buffers) => this.#sendInTurn(message, buffers));
  /** The keys that an edit of another layer has set. */
  readonly #shared = new Set<string>();
  readonly #listeners = new Set<() => void>();
  #isDue = false;

  /** Follows `model`, and gives its replies to `wire`, until `signal` aborts. */
  constructor(
    private readonly model: AnyModel,
    private readonly wire: Wire,
    signal: AbortSignal,
    private readonly onConfirmed?: () => void
  ) {
    const keys = ['_table', '_confirmed', ...Object.values(model.get('_options') as State)];
    const listeners = new Map<string, Listener>(keys.map(key => [`change:${key}`, () => this.#changed()]));
    listeners.set('msg:custom', (reply, buffers) => {
      wire.receive(reply, buffers?.[0]);
      this.#edits.receive(reply);
      if (reply?.type === 'print') this.onPrint?.(reply);
    });
    for (const [event, listener] of listeners) model.on(event, listener);
    const stopWatching = whenGone(kernelOf(model.widget_manager), () => wire.disconnected());
    signal.addEventListener('abort', () => {
      for (const [event, listener] of listeners) model.off(event, listener);
      stopWatching();
      this.#edits.close();
    });
  }

  get(key: string): unknown {
    const edits = (this.#shared.has(key) ? this.layers : [this]).flatMap(
      each => each.#edits.unconfirmed.get(key) ?? []
    );
    return edits.length > 0 ? edits.reduce((a, b) => (a.serial > b.serial ? a : b)).value : this.model.get(key);
  }

  /** Changes the state here at once, and then in the kernel. */
  save(state: State): void {
    if (Object.keys(state).length === 0) return;
    this.#edits.add(state);
    this.#changed();
  }

  /** From now on, another layer's unconfirmed edits of these keys show here too. */
  share(keys: readonly string[]): void {
    for (const key of keys) this.#shared.add(key);
  }

  /** Returns the way to stop. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Hosts tell of one key at a time, and a clause is valid only with its parameters and data. */
  #changed(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      if (this.#edits.confirm(this.model.get('_confirmed') as Record<string, number>)) this.onConfirmed?.();
      for (const listener of this.#listeners) listener();
    });
  }

  #sendInTurn(message: object, buffers?: ArrayBuffer[]): boolean {
    const {model, wire} = this;
    if (wire.isGone) return false;
    try {
      const isSent = sendToMainShell(
        kernelOf(model.widget_manager),
        model.get('_mailbox_id') as string,
        message,
        buffers
      );
      if (!isSent) model.send(message, undefined, buffers);
    } catch {
      wire.disconnected();
    }
    return !wire.isGone;
  }
}
