// Reads some pictures' exported layers as JSON, and writes the cells that a page finds for the last layer of each.
import {readFileSync} from 'node:fs';
import '../../src/functions/preload.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {inScope, optionsFromPython} from '../../src/spec/options.js';
import {ViewStore} from '../../src/store/view-store.js';
import {storedSource} from '../src/wire/stored-source.js';

const found = [];
for (const layers of JSON.parse(readFileSync(0, 'utf8'))) {
  const given = layers.map(({arrow, options}) => ({
    source: storedSource(Buffer.from(arrow, 'base64')),
    options: inScope('layer', optionsFromPython(options))
  }));
  const store = new ViewStore(given, {}, {gpu: () => Promise.reject(new GpuUnavailable('this is Node'))});
  await store.update(0, {});
  await store.update(layers.length - 1, {});
  const scene = store.layers.at(-1).scene.value;
  const {table} = scene.mark.table(scene);
  const names = table.columns.map(({name}) => name).filter(name => name !== 'geometry');
  found.push(Object.fromEntries(names.map(name => [name, table.column(name).values(0, table.numRows)])));
  store.dispose();
}
process.stdout.write(JSON.stringify(found));
