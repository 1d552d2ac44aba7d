import {Deck} from '@deck.gl/core';
import {PolygonLayer} from '@deck.gl/layers';
import {geoArea} from 'd3-geo';
import {feature} from 'topojson-client';
import {WhereExtension} from 'wheredeck/deck';
import atlas from 'world-atlas/countries-110m.json';

const EARTH_RADIUS_KM = 6371;
const lands = feature(atlas, atlas.objects.countries).features.flatMap(({geometry, properties}) =>
  (geometry.type === 'Polygon' ? [geometry.coordinates] : geometry.coordinates).map(polygon => ({
    name: properties.name,
    area: geoArea({type: 'Polygon', coordinates: polygon}) * EARTH_RADIUS_KM ** 2,
    polygon
  }))
);

const [where, min, status, map] = ['where', 'min', 'status', 'map'].map(id => document.getElementById(id));

const deck = new Deck({
  parent: map,
  deviceProps: {type: 'webgl'},
  initialViewState: {longitude: 0, latitude: 30, zoom: 0.6},
  controller: true,
  getTooltip: ({object}) => object?.name,
  onError(error) {
    status.value = error.message;
  }
});

function render() {
  const layer = new PolygonLayer({
    data: lands,
    getFillColor: [66, 105, 208],
    getLineColor: [255, 255, 255],
    lineWidthMinPixels: 1,
    wrapLongitude: true,
    pickable: true,

    extensions: [new WhereExtension()],
    where: where.value,
    params: {min: min.valueAsNumber},
    onFiltered(rows) {
      status.value = `${rows.count()} of ${lands.length} land masses`;
    }
  });
  deck.setProps({layers: [layer]});
}

document.addEventListener('input', render);
render();
