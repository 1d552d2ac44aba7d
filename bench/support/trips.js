import {existsSync, mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {PYTHON, ROOT, run} from '../../scripts/commands.js';

/** Python that imports bench/large_cells.py. */
export const IMPORT = `import sys; sys.path.insert(0, ${JSON.stringify(join(ROOT, 'bench'))}); from large_cells import *`;

/** The path of a Parquet file of generated trips, which is made once. */
export function tripsFile(rows) {
  const file = join(ROOT, `.cache/trips-${rows}.parquet`);
  mkdirSync(join(ROOT, '.cache'), {recursive: true});
  if (!existsSync(file)) run(PYTHON, '-c', `${IMPORT}; generate(${JSON.stringify(file)}, ${rows})`);
  return file;
}

/** For `lab.open`: tells of each question that the page puts to the engine, as its JSON. */
export const overhear = hear => page =>
  page.on('websocket', socket =>
    socket.on('framesent', ({payload}) => {
      const text = /"text":("(?:[^"\\]|\\.)*")/.exec(`${payload}`)?.[1];
      if (text) hear(JSON.parse(text));
    })
  );
