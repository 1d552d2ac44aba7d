import {Table} from '../../../src/columns/table.js';
import type {EngineSource, Provider} from '../../../src/data/provider.js';
import type {Loaded} from '../../../src/data/source.js';
import type {Decode} from '../wire/chunks.js';
import {KernelSource} from '../wire/kernel-source.js';
import type {EngineInfo, Manifest} from '../wire/protocol.js';
import type {Wire} from '../wire/wire.js';
import type {EngineLink} from './client.js';

/** A table that stays in its engine. It has no rows to give: each view gets a provider, which fetches some. */
class KernelEngineSource extends KernelSource implements EngineSource {
  readonly #table: EngineLink;

  constructor(manifest: Manifest, info: EngineInfo, wire: Wire, decompress: Decode) {
    super(manifest, wire, decompress);
    this.#table = {...info, manifest, wire, decompress};
  }

  async connect(): Promise<Provider> {
    const {EngineProvider} = await import('./engine-provider.js');
    return new EngineProvider(this, this.#table);
  }

  override load(): Loaded {
    const nothing = new Table([], 0);
    return {exact: nothing, drawn: nothing};
  }
}

export {KernelEngineSource as EngineSource};
