import {DOMWidgetModel, unpack_models} from '@jupyter-widgets/base';
import type {AnyModel} from './any-model.js';
import {Remote} from './remote.js';

/** Holds the columns that have arrived, for all of a widget's views. */
export class ExplorerModel extends DOMWidgetModel {
  static override serializers = {...DOMWidgetModel.serializers, _over: {deserialize: unpack_models}};

  // Backbone calls `initialize` before a subclass's fields would be set, so this is only declared.
  declare remote: Remote;

  override initialize(...args: Parameters<DOMWidgetModel['initialize']>): void {
    super.initialize(...args);
    const end = new AbortController();
    this.once('destroy', () => end.abort());
    this.remote = new Remote(this as unknown as AnyModel, end.signal);
    const {wire} = this.remote;
    this.on('comm_live_update', () => this.comm_live || wire.disconnected());
    if (!this.comm_live) wire.disconnected();
    Remote.join(this.layers);
  }

  /** This model's layer, and those that are drawn over it. */
  get layers(): Remote[] {
    return [this, ...this.get('_over')].map(model => model.remote);
  }
}
