// A picture of some layers in the kernel, with no view of them.
import {gather, layer} from '../../../src/explorer/index.js';
import {type PrintOptions, print} from '../../../src/ui/print.js';
import type {AnyModel} from './any-model.js';
import {Remote} from './remote.js';

export async function printModels(models: readonly AnyModel[], options: PrintOptions): Promise<Blob> {
  const remotes = models.map(model => new Remote(model, new AbortController().signal));
  for (const {held} of remotes) for (let pending = held.pending(); pending; pending = held.pending()) await pending;
  return print(...gather(remotes.map(remote => layer(remote.source(), remote.options))), options);
}
