import type {Reply} from '../wire/protocol.js';
import {type Channel, Remote, type State} from './remote.js';

/** The part of anywidget's model that every host has. */
export interface AnyModel {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
  on(event: string, listener: (reply: Reply, buffers?: DataView[]) => void): void;
  off(event: string, listener: (reply: Reply, buffers?: DataView[]) => void): void;
  widget_manager: {get_model(id: string): Promise<AnyModel>};
}

type Listen = (model: AnyModel, event: string, listener: Parameters<AnyModel['on']>[1]) => void;

/** `nudge` is told of each edit, with its state if it went as an update of this model. */
function channelOf(model: AnyModel, listen: Listen, nudge: (saved?: State) => void): Channel {
  /** A value put in the model would be sent with the next update, so it is kept here until the kernel confirms it. */
  const assumed = new Map<string, unknown>();
  const listeners = new Set<() => void>();
  let due = false;
  // Hosts tell of one key at a time, and a clause is valid only with its parameters and data.
  const changed = (): void => {
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      for (const listener of listeners) listener();
    });
  };
  for (const key of ['_table', ...Object.values(model.get('_options') as State)] as string[]) {
    listen(model, `change:${key}`, () => {
      if (assumed.delete(key)) nudge();
      changed();
    });
  }
  return {
    get: key => (assumed.has(key) ? assumed.get(key) : model.get(key)),
    save(state) {
      for (const [key, value] of Object.entries(state)) {
        // The model may still hold this value, and would then see no change to send.
        if (assumed.delete(key)) model.set(key, null);
        model.set(key, value);
      }
      model.save_changes();
      nudge(state);
    },
    assume(state) {
      for (const [key, value] of Object.entries(state)) assumed.set(key, value);
    },
    send: (content, buffers) => model.send(content, undefined, buffers),
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    }
  };
}

/** A model's layer and those over it, until `signal` aborts. */
export async function remotesOf(first: AnyModel, signal: AbortSignal): Promise<Remote[]> {
  const ids = (first.get('_over') as string[]).map(reference => reference.replace('IPY_MODEL_', ''));
  const over = await Promise.all(ids.map(id => first.widget_manager.get_model(id)));
  const listen: Listen = (model, event, listener) => {
    model.on(event, listener);
    signal.addEventListener('abort', () => model.off(event, listener));
  };
  return [first, ...over].map((model, layer) => {
    // marimo reruns cells only for an update of the model that it shows, and that may overtake a layer's own.
    const nudge = (saved?: State): void => {
      if (saved && model === first) return;
      first.set('_edits', {serial: Number((first.get('_edits') as State).serial ?? 0) + 1, layer, state: saved ?? {}});
      first.save_changes();
    };
    const remote = new Remote(channelOf(model, listen, nudge));
    listen(model, 'msg:custom', (reply, buffers) => remote.wire.receive(reply, buffers?.[0]));
    return remote;
  });
}
