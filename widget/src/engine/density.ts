// The density that an engine counts.
import {type Aggregate, areaOf, type Grid} from '../../../src/data/aggregate.js';
import {ask, type EngineTable, type QueryControl} from './client.js';
import {ELSEWHERE, NOWHERE, type Placing, type RowFilter} from './questions.js';

export interface Density {
  aggregate: Aggregate<Grid>;
  inView: number;
  elsewhere: number;
  unplaced: number;
}

/** With `onlyInView`, the engine may skip the other rows, and they are not counted. */
export async function densityOf(
  table: EngineTable,
  asked: RowFilter & {placing: Placing; onlyInView: boolean},
  grid: Grid,
  control: QueryControl
): Promise<Density> {
  const [across, up] = grid.cells;
  const [cells, totals] = await ask(table, {...asked, kind: 'density', area: areaOf(grid), cells: grid.cells}, control);
  const counts = new Float64Array(across * up);
  const density = {aggregate: {keys: grid, counts}, inView: 0, elsewhere: 0, unplaced: 0};
  // The engine's grid has a spare cell all round, and a row that rounding put there belongs just inside.
  const inner = (place: number, size: number): number => Math.min(Math.max(place - 1, 0), size - 1);
  cells.forEach((cell, i) => {
    density[cell === ELSEWHERE ? 'elsewhere' : cell === NOWHERE ? 'unplaced' : 'inView'] += totals[i];
    if (cell >= 0)
      counts[inner(Math.floor(cell / (across + 2)), up) * across + inner(cell % (across + 2), across)] += totals[i];
  });
  return density;
}
