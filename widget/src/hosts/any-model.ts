import type {Reply} from '../wire/protocol.js';

export type Listener = (reply: Reply, buffers?: DataView[]) => void;

/** The part of a widget's model that every host has, in the extension and in anywidget. */
export interface AnyModel {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
  save_changes(): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
  on(event: string, listener: Listener): void;
  off(event: string, listener: Listener): void;
  widget_manager: {get_model(id: string): Promise<AnyModel>};
}
