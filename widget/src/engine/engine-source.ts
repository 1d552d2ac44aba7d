import {Table} from '../../../src/columns/table.js';
import type {Engine} from '../../../src/data/provider.js';
import type {Loaded} from '../../../src/data/source.js';
import type {Decode} from '../wire/chunks.js';
import {KernelSource} from '../wire/kernel-source.js';
import type {EngineInfo, Manifest} from '../wire/protocol.js';
import type {Wire} from '../wire/wire.js';

/** A table that stays in its engine. It has no rows to give: each view makes a visit, which fetches some. */
export class EngineSource extends KernelSource {
  readonly engine: Engine;

  constructor(manifest: Manifest, info: EngineInfo, wire: Wire, decompress: Decode) {
    super(manifest, wire, decompress);
    this.engine = {
      unordered: info.unordered,
      async visit(wake, notify) {
        const {EngineVisit} = await import('./engine-provider.js');
        return new EngineVisit({...info, manifest, wire, decompress}, wake, notify);
      }
    };
  }

  override load(): Loaded {
    const nothing = new Table([], 0);
    return {exact: nothing, drawn: nothing};
  }
}
