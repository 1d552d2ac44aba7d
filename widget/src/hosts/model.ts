import {DOMWidgetModel, unpack_models} from '@jupyter-widgets/base';
import type {Reply} from '../wire/protocol.js';
import {PATIENCE_MS} from '../wire/wire.js';
import {Remote} from './remote.js';

type Json = Parameters<DOMWidgetModel['set_state']>[0];
type Status = Parameters<DOMWidgetModel['_handle_status']>[0];

/** What JupyterLab's widget manager has beyond the common interface. */
interface LabManager {
  kernel?: {
    readonly status: string;
    statusChanged: Signal;
    disposed: Signal;
  } | null;
}

interface Signal {
  connect(slot: () => void): void;
  disconnect(slot: () => void): void;
}

/** Holds the columns that have arrived, for all of a widget's views. */
export class ExplorerModel extends DOMWidgetModel {
  static override serializers = {...DOMWidgetModel.serializers, _over: {deserialize: unpack_models}};

  // Backbone calls `initialize` before a subclass's fields would be set, so this is only declared.
  declare remote: Remote;
  /** The keys of the update that is in flight. */
  declare private unanswered?: string[];

  override initialize(...args: Parameters<DOMWidgetModel['initialize']>): void {
    super.initialize(...args);
    this.remote = new Remote({
      get: key => this.get(key),
      // The base class keeps one update in flight and merges the rest, so a drag cannot flood the kernel.
      save: state => {
        this.set(state);
        this.save_changes();
      },
      assume: state => this.set_state(state as Json),
      send: (content, buffers) => this.send(content as Parameters<this['send']>[0], undefined, buffers),
      subscribe: listener => {
        this.on('change', listener);
        return () => this.off('change', listener);
      }
    });
    const {wire} = this.remote;
    this.on('msg:custom', (reply: Reply, buffers?: DataView[]) => wire.receive(reply, buffers?.[0]));
    this.on('comm_live_update', () => this.comm_live || wire.disconnected());
    if (!this.comm_live) wire.disconnected();
    this.watchKernel();
  }

  override send_sync_message(...args: Parameters<DOMWidgetModel['send_sync_message']>): string {
    this.unanswered = Object.keys(args[0]);
    this.watchUpdate(this.unanswered, PATIENCE_MS);
    return super.send_sync_message(...args);
  }

  override _handle_status(message: Status): void {
    if (message.content.execution_state === 'idle') this.unanswered = undefined;
    super._handle_status(message);
  }

  /**
   * The base class holds back every edit until the last is answered, so one lost message would end them all.
   * The kernel answers in order: if it finishes a later ping first, the update or its answer was lost.
   */
  private watchUpdate(keys: string[], wait: number): void {
    const status = (message: Status): void => {
      if (this.unanswered !== keys || message.content.execution_state !== 'idle' || !this.comm) return;
      this.save(Object.fromEntries(keys.map(key => [key, this.get(key)])), {patch: true});
      this._handle_status(message);
    };
    setTimeout(() => {
      if (this.unanswered !== keys || !this.comm || this.remote.wire.isGone) return;
      this.send({type: 'ping'}, {iopub: {status: message => status(message as Status)}});
      this.watchUpdate(keys, wait * 2);
    }, wait);
  }

  /** The manager reports a restart, but not a kernel that has died or been shut down. */
  private watchKernel(): void {
    const {kernel} = this.widget_manager as LabManager;
    if (!kernel) return;
    const gone = (): void => this.remote.wire.disconnected();
    const check = (): void => {
      if (['dead', 'restarting', 'autorestarting'].includes(kernel.status)) gone();
    };
    kernel.statusChanged.connect(check);
    kernel.disposed.connect(gone);
    this.once('destroy', () => {
      kernel.statusChanged.disconnect(check);
      kernel.disposed.disconnect(gone);
    });
  }

  /** This model's layer, and those that are drawn over it. */
  get layers(): Remote[] {
    return [this, ...this.get('_over')].map(model => model.remote);
  }
}
