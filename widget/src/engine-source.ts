import {Table} from '../../src/columns/table.js';
import type {Loaded} from '../../src/explorer/source.js';
import type {Engine} from '../../src/explorer/visit.js';
import type {Decode} from './chunks.js';
import {KernelSource} from './kernel-source.js';
import type {EngineInfo, Manifest} from './protocol.js';
import type {Wire} from './wire.js';

/** A table that stays in its engine. It has no rows to give: each view makes a visit, which fetches some. */
export class EngineSource extends KernelSource {
  readonly engine: Engine;

  constructor(manifest: Manifest, info: EngineInfo, wire: Wire, decompress: Decode) {
    super(manifest, wire, decompress);
    this.engine = {
      unordered: info.unordered,
      async visit(wake, notify) {
        const {EngineVisit} = await import('./engine/visit.js');
        return new EngineVisit({...info, manifest, wire, decompress}, wake, notify);
      }
    };
  }

  override load(): Loaded {
    const nothing = new Table([], 0);
    return {exact: nothing, drawn: nothing};
  }
}
