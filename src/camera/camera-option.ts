/** Between the `camera` option, which is in degrees or a plot's values, and a camera on the world square. */
import {type Extent, WORLD} from '../layers/fixed-point.js';
import {degreesAt, placeOfDegrees} from '../layers/mercator.js';
import {type CameraOption, MAX_ZOOM, MIN_ZOOM} from '../spec/options/view.js';
import {type Camera, fitCamera} from './camera.js';
import type {View} from './view.js';

/** Converts along one axis of a plot. */
export interface AxisUnits {
  toPlace(value: number): number;
  toValue(place: number): number;
}

const MAX_LATITUDE = 85.051128;

const onMap = (lon: number, lat: number): number[] =>
  placeOfDegrees([lon, Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, lat))]);

/** `fitted` supplies what the option does not give. A plot has `axes`. */
export function cameraFrom(
  option: CameraOption,
  fitted: Camera,
  size: readonly number[],
  axes?: readonly AxisUnits[]
): Camera {
  const {bounds, pitch, bearing} = option;
  if (axes) {
    const extents = axes.map(
      ({toPlace}, i): Extent => [toPlace(bounds?.[i] ?? Number.NaN), toPlace(bounds?.[i + 2] ?? Number.NaN)]
    );
    return extents.every(([from, to]) => from < to) ? fitCamera(extents, false, size, 0) : fitted;
  }
  if (bounds) {
    const [[left, bottom], [right, top]] = [onMap(bounds[0], bounds[1]), onMap(bounds[2], bounds[3])];
    return {
      ...fitCamera(
        [
          [left, right < left ? right + WORLD : right],
          [bottom, top]
        ],
        true,
        size,
        0
      ),
      pitch,
      bearing
    };
  }
  const [east, north] = degreesAt(fitted.center);
  const {lon = east, lat = north, zoom = fitted.zoom[0]} = option;
  return {center: onMap(lon, lat), zoom: [zoom, zoom], pitch, bearing};
}

/** With no more digits than a small part of a pixel needs. */
export function optionFor({camera, area}: View, axes?: readonly AxisUnits[]): CameraOption {
  if (axes) return {bounds: area.map((place, i) => Number(axes[i % 2].toValue(place).toPrecision(13)))};
  const {
    center,
    zoom: [zoom],
    pitch = 0,
    bearing = 0
  } = camera;
  const rounded = (value: number, digits: number): number => Number(value.toFixed(digits)) + 0;
  const [lon, lat] = degreesAt(center).map(degrees =>
    rounded(degrees, Math.ceil(2.5 + Math.max(0, zoom) * Math.log10(2)))
  );
  return {
    lon,
    lat,
    zoom: rounded(Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom)), 3),
    pitch: rounded(pitch, 1),
    bearing: rounded(bearing, 1)
  };
}
