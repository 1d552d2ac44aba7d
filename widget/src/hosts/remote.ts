import type {Options} from '../../../src/spec/options.js';
import {EngineSource} from '../engine/engine-source.js';
import {decompress} from '../wire/decompress.js';
import {HeldParams, sentJson} from '../wire/held-params.js';
import {KernelSource} from '../wire/kernel-source.js';
import {MAX_UPWARD_BYTES, type Manifest} from '../wire/protocol.js';
import {Wire} from '../wire/wire.js';

export type State = Record<string, unknown>;

/** A widget's state and messages, as a host carries them. */
export interface Channel {
  get(key: string): unknown;
  /** Changes the state here and in the kernel. */
  save(state: State): void;
  /** Changes it here alone, since the kernel hears of it in another way. */
  assume(state: State): void;
  send(content: object, buffers?: ArrayBuffer[]): void;
  /** Returns the way to stop. */
  subscribe(listener: () => void): () => void;
}

/** One layer in the kernel, and the columns that have arrived from it. The host gives replies to `wire`. */
export class Remote {
  readonly wire = new Wire(
    request => this.channel.send(request),
    () => this.#loaded?.notify()
  );
  readonly held = new HeldParams(this.wire, () => this.channel.get('params') ?? {});
  #loaded?: KernelSource;
  #openViews = 0;

  constructor(readonly channel: Channel) {}

  /** The kernel lists the options, with the key of each in the state. */
  get #keys(): Record<string, string> {
    return this.channel.get('_options') as Record<string, string>;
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

  /** The same object for as long as rows are only appended. */
  source(): KernelSource {
    const manifest = this.channel.get('_table') as Manifest;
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
    const state = this.#stateOf(changes);
    const json = new TextEncoder().encode(JSON.stringify(state));
    if (json.length <= MAX_UPWARD_BYTES) {
      this.channel.save(state);
      return;
    }
    for (let at = 0; at < json.length; at += MAX_UPWARD_BYTES) {
      this.channel.send({type: 'edit', at, size: json.length}, [json.slice(at, at + MAX_UPWARD_BYTES).buffer]);
    }
    this.channel.assume(state);
  }

  /** Takes options that another layer's edit gives to the kernel. */
  follow(changes: Options): void {
    this.channel.assume(this.#stateOf(changes));
  }

  /** Tells the kernel the figures of a run, for `explain(analyze=True)`. */
  report(plan: string): void {
    if (this.wire.stalled) return;
    const {where, params, slice} = this.#sent;
    const {id, rows} = this.channel.get('_table') as Manifest;
    const report = {type: 'report', table: id, rows, where, params, slice, plan};
    if (new Blob([JSON.stringify(report)]).size <= MAX_UPWARD_BYTES) this.channel.send(report);
  }
}
