// The script of the blank page in which widget/wheredeck/png.py has a picture drawn. Bytes travel in base64.
import type {PrintOptions} from '../../../src/ui/print.js';
import type {Reply} from '../wire/protocol.js';
import type {AnyModel, Listener} from './any-model.js';
import {dataUrl, fromBase64} from './base64.js';
import {loadPortable} from './modules.js';

/** Python puts these in the page. */
declare function readModule(name: string): Promise<string>;
declare function askKernel(layer: number, request: object): Promise<[Reply, string] | null>;

type LayerState = Record<string, unknown> & {_table: {schema: string}};

/** Its state never changes. */
function modelOf(given: LayerState, layer: number): AnyModel {
  const state: Record<string, unknown> = {...given, _table: {...given._table, schema: fromBase64(given._table.schema)}};
  const listeners: Listener[] = [];
  const model: Pick<AnyModel, 'get' | 'on' | 'send'> = {
    get: key => state[key],
    on: (event, listener) => event === 'msg:custom' && listeners.push(listener),
    async send(request) {
      const answer = await askKernel(layer, request);
      for (const listener of answer ? listeners : [])
        listener(answer?.[0] as Reply, [new DataView(fromBase64(answer?.[1] ?? '').buffer)]);
    }
  };
  return model as AnyModel;
}

async function draw(states: LayerState[], options: PrintOptions): Promise<{png: string} | {error: string}> {
  try {
    const {loadPrinting} = await loadPortable(async name => fromBase64(await readModule(name)));
    const picture = await (await loadPrinting()).printModels(states.map(modelOf), options);
    return {png: (await dataUrl(picture)).split(',')[1]};
  } catch (error) {
    return {error: (error as Error).message};
  }
}

Object.assign(globalThis, {draw});
