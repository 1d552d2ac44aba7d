import {type Options, optionsFromPython} from '../../../src/spec/options.js';
import {EngineSource} from '../engine/engine-source.js';
import {decompress} from '../wire/decompress.js';
import {HeldParams, sentJson} from '../wire/held-params.js';
import {KernelSource} from '../wire/kernel-source.js';
import {MAX_UPWARD_BYTES, type Manifest, type State} from '../wire/protocol.js';
import {Wire} from '../wire/wire.js';
import type {AnyModel} from './any-model.js';
import {fromBase64} from './base64.js';
import {Channel} from './channel.js';

/** One layer in the kernel, and the columns that have arrived from it. */
export class Remote {
  readonly wire = new Wire(
    request => this.model.send(request),
    () => this.#loaded?.notify()
  );
  readonly channel: Channel;
  readonly held = new HeldParams(
    this.wire,
    () => this.channel.get('params') ?? {},
    () => [(this.channel.get('_table') as Manifest).wholeSchema]
  );
  #loaded?: KernelSource;
  #openViews = 0;

  /** It follows `model` until `signal` aborts. `onConfirmed` is called when the kernel has taken an edit. */
  constructor(
    private readonly model: AnyModel,
    signal: AbortSignal,
    onConfirmed?: () => void
  ) {
    this.channel = new Channel(model, this.wire, signal, onConfirmed);
  }

  /** Makes them the layers of one picture. */
  static join(layers: readonly Remote[]): void {
    for (const {channel} of layers) channel.layers = layers.map(layer => layer.channel);
  }

  /** The kernel lists the options, with the key of each in the state. */
  get #keys(): Record<string, string> {
    return optionsFromPython(this.channel.get('_options') as object) as Record<string, string>;
  }

  get #sent(): Options {
    return Object.fromEntries(Object.entries(this.#keys).map(([name, key]) => [name, this.channel.get(key)]));
  }

  /** Whole once nothing that is `held` is pending. */
  get options(): Options {
    return {...this.#sent, params: this.held.params as Options['params']};
  }

  #stateOf(options: Options): State {
    const sent = JSON.parse(sentJson(options));
    return Object.fromEntries(Object.entries(sent).map(([name, value]) => [this.#keys[name], value]));
  }

  /** Whole once nothing that is `held` is pending. */
  get #manifest(): Manifest {
    const manifest = this.channel.get('_table') as Manifest;
    const {base64} = Object(this.held.inFull(manifest.wholeSchema));
    return base64 ? {...manifest, schema: fromBase64(base64)} : manifest;
  }

  /** The same object for as long as rows are only appended. */
  source(): KernelSource {
    const manifest = this.#manifest;
    if (this.#loaded?.id !== manifest.id) {
      this.wire.cancel();
      this.#loaded = manifest.engine
        ? new EngineSource(manifest, manifest.engine, this.wire, decompress)
        : new KernelSource(manifest, this.wire, decompress);
    } else if (this.#loaded.numRows !== manifest.rows) this.#loaded.grow(manifest);
    return this.#loaded;
  }

  /** Returns the way to let go. When the last view does, the columns are freed. */
  hold(): () => void {
    this.#openViews++;
    return () => {
      if (--this.#openViews > 0) return;
      this.wire.cancel();
      this.held.clear();
      this.#loaded = undefined;
    };
  }

  edit(changes: Options): void {
    this.channel.save(this.#stateOf(changes));
  }

  /** Takes options that another layer's edit gives to the kernel. */
  follow(changes: Options): void {
    this.channel.share(Object.keys(changes).map(name => this.#keys[name]));
  }

  /** Sends a picture that the kernel asked for, or why there is none. */
  async sendPicture(id: string, picture: Promise<Blob>): Promise<void> {
    const header = {type: 'picture', id, client: Math.random().toString(36).slice(2)};
    this.model.send(header);
    try {
      const bytes = await (await picture).arrayBuffer();
      for (let at = 0; at < bytes.byteLength; at += MAX_UPWARD_BYTES)
        this.model.send({...header, size: bytes.byteLength}, undefined, [bytes.slice(at, at + MAX_UPWARD_BYTES)]);
    } catch (error) {
      this.model.send({...header, error: (error as Error).message});
    }
  }

  /** Tells the kernel the figures of a run, for `explain(analyze=True)`. */
  report(plan: string): void {
    if (this.wire.stalled) return;
    const {where, params, slice} = this.#sent;
    const {id, rows} = this.channel.get('_table') as Manifest;
    const report = {type: 'report', table: id, rows, where, params, slice, plan};
    if (new Blob([JSON.stringify(report)]).size <= MAX_UPWARD_BYTES) this.model.send(report);
  }
}
