// Real tables from the vega-datasets and world-atlas packages.
import {readFileSync} from 'node:fs';
import {feature} from 'topojson-client';

const text = (path: string) => readFileSync(`node_modules/${path}`, 'utf8');
const vega = (name: string) => text(`vega-datasets/data/${name}`);

/** Of a file that quotes nothing in its first columns. */
const lines = (name: string, delimiter = ',') =>
  vega(name)
    .trim()
    .split('\n')
    .slice(1)
    .map(line => line.split(delimiter));

export const zipcodes = () =>
  lines('zipcodes.csv')
    .filter(([, lat]) => lat)
    .map(([, lat, lon, , state]) => ({lon: Number(lon), lat: Number(lat), state}));

export const earthquakes = () =>
  JSON.parse(vega('earthquakes.json')).features.map(({geometry, properties: {mag, net}}) => {
    const [lon, lat, depth] = geometry.coordinates;
    return {lon, lat, depth, mag, net};
  });

export function countries() {
  const topology = JSON.parse(text('world-atlas/countries-110m.json'));
  return feature(topology, topology.objects.countries);
}

export function counties() {
  const topology = JSON.parse(vega('us-10m.json'));
  const rates = new Map(lines('unemployment.tsv', '\t').map(([id, rate]) => [Number(id), Number(rate)]));
  const features = feature(topology, topology.objects.counties)
    .features.filter(({id}) => rates.has(id))
    .map(({id, geometry}) => ({
      type: 'Feature',
      geometry,
      properties: {state: Math.floor(id / 1000), rate: rates.get(id)}
    }));
  return {type: 'FeatureCollection', features};
}

export function tubeLines() {
  const topology = JSON.parse(vega('londonTubeLines.json'));
  const {features} = feature(topology, topology.objects.line);
  return {type: 'FeatureCollection', features: features.map(line => ({...line, properties: {line: line.id}}))};
}
