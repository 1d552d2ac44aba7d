/** An explorer whose last layer groups its rows, and deck.gl's HexagonLayer on the same rows. */
import {HexagonLayer} from '@deck.gl/aggregation-layers';
import {Deck} from '@deck.gl/core';
import {tableFromIPC} from 'apache-arrow';
import {explore, layer} from '../../dist/explorer/index.js';
import {drawLayer} from '../support/deck.js';
import {medianOf} from '../support/timing.js';

let view;

/** Gives the time from the call until the whole picture is done. */
export async function show(path, options, regionsPath) {
  const bytes = await (await fetch(path)).arrayBuffer();
  const under = regionsPath ? [layer(await (await fetch(regionsPath)).json())] : [];
  const began = performance.now();
  view = document.body.appendChild(explore([...under, layer(bytes, options)]));
  await view.update({});
  return performance.now() - began;
}

/** The last value is `values[0]`. */
export const timeChanges = values =>
  medianOf(values.length - 1, round => view.update({params: {least: values[round]}}));

export function grouped() {
  const {table} = view.layers.at(-1).cells;
  return {
    groups: table.numRows,
    rows: table
      .column('count')
      .values(0, table.numRows)
      .reduce((a, b) => a + b)
  };
}

/** Each change gives it the matching rows as binary attributes. */
export async function timeHexagonLayer(path, values) {
  const table = tableFromIPC(new Uint8Array(await (await fetch(path)).arrayBuffer()));
  const [lon, lat, tested, weights] = ['lon', 'lat', 'f3', 'f4'].map(name => table.getChild(name).toArray());
  const parent = document.body.appendChild(document.createElement('div'));
  parent.style.cssText = 'position: relative; width: 1080px; height: 460px';
  const viewState = {longitude: -96, latitude: 38, zoom: 3.2};
  let deck;
  await new Promise(onLoad => {
    deck = new Deck({parent, viewState, deviceProps: {type: 'webgl'}, onLoad});
  });
  const ms = await medianOf(values.length - 1, round => {
    const [positions, kept] = [new Float64Array(lon.length * 3), new Float32Array(lon.length)];
    let rows = 0;
    for (let i = 0; i < lon.length; i++) {
      if (!(tested[i] > values[round])) continue;
      positions[rows * 3] = lon[i];
      positions[rows * 3 + 1] = lat[i];
      kept[rows++] = weights[i];
    }
    const attributes = {
      getPosition: {value: positions.subarray(0, rows * 3), size: 3},
      getColorWeight: {value: kept.subarray(0, rows), size: 1}
    };
    const hexagons = new HexagonLayer({
      id: 'hexagons',
      data: {length: rows, attributes},
      radius: 46_000,
      colorAggregation: 'MEAN'
    });
    return drawLayer(deck, hexagons);
  });
  const {aggregator} = deck.layerManager.getLayers()[0].state;
  const counts = Array.from({length: aggregator.binCount}, (_, bin) => aggregator.getBin(bin).count);
  return {ms, rows: counts.reduce((a, b) => a + b)};
}
