import {DOMWidgetModel, unpack_models} from '@jupyter-widgets/base';
import type {Options} from '../../src/explorer/options.js';
import {decompress} from './decompress.js';
import {KernelSource} from './kernel-source.js';
import {MAX_UPWARD_BYTES, type Manifest, type Reply} from './protocol.js';
import {Wire} from './wire.js';

export const OPTIONS = [
  'where',
  'params',
  'slice',
  'geometry',
  'lon',
  'lat',
  'lon2',
  'lat2',
  'x',
  'y',
  'color',
  'size',
  'height',
  'name'
] as const;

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

  // Backbone calls `initialize` before a subclass's fields would be set, so these are only declared.
  declare private wire: Wire;
  declare private loaded?: KernelSource;
  declare private openViews: number;

  override initialize(...args: Parameters<DOMWidgetModel['initialize']>): void {
    super.initialize(...args);
    this.openViews = 0;
    this.wire = new Wire(
      request => this.send({...request}),
      () => this.loaded?.notify()
    );
    this.on('msg:custom', (reply: Reply, buffers?: DataView[]) => this.wire.receive(reply, buffers?.[0]));
    this.on('comm_live_update', () => this.comm_live || this.wire.disconnected());
    if (!this.comm_live) this.wire.disconnected();
    this.watchKernel();
  }

  /** The manager reports a restart, but not a kernel that has died or been shut down. */
  private watchKernel(): void {
    const {kernel} = this.widget_manager as LabManager;
    if (!kernel) return;
    const gone = (): void => this.wire.disconnected();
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

  /** This model, and those of the layers that are drawn over it. */
  get layers(): ExplorerModel[] {
    return [this, ...this.get('_over')];
  }

  get options(): Options {
    return Object.fromEntries(OPTIONS.map(name => [name, this.get(name)]));
  }

  /** The same object for as long as rows are only appended. */
  source(): KernelSource {
    const manifest: Manifest = this.get('_table');
    if (this.loaded?.id !== manifest.id) {
      this.wire.cancel();
      this.loaded = new KernelSource(manifest, this.wire, decompress);
    } else if (this.loaded.numRows !== manifest.rows) this.loaded.grow(manifest);
    return this.loaded;
  }

  /** Returns the way to let go. When the last view does, the columns are freed. */
  hold(): () => void {
    this.openViews++;
    return () => {
      if (--this.openViews > 0) return;
      this.wire.cancel();
      this.loaded = undefined;
    };
  }

  /** The base class keeps one update in flight and merges the rest, so a drag cannot flood the kernel. */
  edit(changes: Options): void {
    const json = new TextEncoder().encode(JSON.stringify(changes));
    if (json.length <= MAX_UPWARD_BYTES) {
      this.set(changes);
      this.save_changes();
      return;
    }
    this.set_state({...changes} as Parameters<DOMWidgetModel['set_state']>[0]);
    for (let at = 0; at < json.length; at += MAX_UPWARD_BYTES) {
      this.send({type: 'edit', at, size: json.length}, undefined, [json.slice(at, at + MAX_UPWARD_BYTES).buffer]);
    }
  }

  /** Tells the kernel the figures of a run, for `explain(analyze=True)`. */
  report(plan: string): void {
    if (this.wire.stalled) return;
    const {where, params, slice} = this.options;
    const {id, rows} = this.get('_table');
    const report = {type: 'report', table: id, rows, where, params, slice, plan};
    if (new Blob([JSON.stringify(report)]).size <= MAX_UPWARD_BYTES) this.send(report as Parameters<this['send']>[0]);
  }
}
