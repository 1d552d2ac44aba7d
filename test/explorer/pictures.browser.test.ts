// A picture of each mark, on real data. The stored ones are in pictures/.
import {test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {counties, earthquakes, tubeLines, zipcodes} from '../support/public-data.js';
import {expectPicture} from '../support/snapshot.js';

const {browser, part} = explorerPage();

const keep = (collection, test) => ({
  ...collection,
  features: collection.features.filter(each => test(each.properties))
});
const mainland = () => zipcodes().filter(({lon, lat}) => lon > -125 && lon < -67 && lat > 24 && lat < 50);
const west = () => keep(counties(), ({state}) => [4, 6, 32, 41, 49].includes(state));
const routes = () =>
  mainland()
    .filter((_, row) => row % 700 === 0)
    .map(({lon, lat}) => ({lon, lat, hub_x: -87.9, hub_y: 42}));

const PICTURES = {
  points: () => [[earthquakes(), {where: 'mag > 2', color: 'depth', size: 'mag'}]],
  plot: () => [[earthquakes(), {x: 'mag', y: 'depth', color: 'net'}]],
  density: () => [[mainland(), {mark: 'density', where: "state <> 'TX'"}]],
  'density-plot': () => [[earthquakes(), {mark: 'density', x: 'mag', y: 'depth'}]],
  polygons: () => [[west(), {color: 'rate', where: 'state <> 32'}]],
  lines: () => [[tubeLines(), {color: 'line', size: 3}]],
  arcs: () => [[routes(), {lon2: 'hub_x', lat2: 'hub_y'}]],
  layers: () => [
    [west(), {}],
    [zipcodes().filter(({state}) => state === 'NV'), {color: 'crimson'}]
  ]
};

test.each(Object.keys(PICTURES))('%s', async name => {
  await browser().page.evaluate(async json => {
    const layers = JSON.parse(json).map(([data, options]) => wd.layer(data, options));
    globalThis.view = wd.explore(layers, {height: 280});
    view.style.width = '482px';
    await document.body.appendChild(view).update({});
  }, JSON.stringify(PICTURES[name]()));
  // Text depends on the machine's fonts.
  const style = '.wheredeck-buttons, .wheredeck-corner, .wheredeck-source, .wheredeck text {display: none !important}';
  expectPicture(await part('frame').screenshot({style}), `test/explorer/pictures/${name}.png`);
});
