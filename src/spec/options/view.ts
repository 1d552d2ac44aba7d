/** The options that all of a view's layers share, apart from the parameters. */
import {check, checked, isWithin, option, parseScalar} from '../option-def.js';
import type {Position} from '../positions.js';

/** What is not given comes from fitting the data. */
export interface CameraOption {
  lon?: number;
  lat?: number;
  /** As in MapLibre and deck.gl: at 0, the world is 512 pixels wide. */
  zoom?: number;
  pitch?: number;
  bearing?: number;
  /** West, south, east and north. On a plot, the least x and y and then the greatest, with times in milliseconds. */
  bounds?: readonly number[];
}

/** Raster tiles. The URL has `{z}`, `{x}` and `{y}` in it. */
export interface TileSet {
  url: string;
  attribution?: string;
  maxZoom?: number;
}

export type BasemapOption = boolean | string | TileSet | object;

export const BASEMAP_NAMES = ['light', 'dark', 'none'] as const;
export const [MIN_ZOOM, MAX_ZOOM, MAX_PITCH] = [-2, 24, 60];

const CAMERA_RANGES = {
  lon: [-540, 540],
  lat: [-90, 90],
  zoom: [MIN_ZOOM, MAX_ZOOM],
  pitch: [0, MAX_PITCH],
  bearing: [-360, 360]
};
const CAMERA_RULE = 'camera has lon, lat, zoom, pitch and bearing, or bounds: [west, south, east, north].';

function resolveCamera(camera: CameraOption): {value: CameraOption} {
  check(typeof camera === 'object' && !Array.isArray(camera), CAMERA_RULE);
  const {bounds, ...rest} = camera;
  for (const [name, value] of Object.entries(rest)) {
    check(Object.hasOwn(CAMERA_RANGES, name), `A camera has no ${name}. ${CAMERA_RULE}`);
    const [least, most] = CAMERA_RANGES[name as keyof typeof rest];
    check(isWithin(value, least, most), `The camera's ${name} is a number from ${least} to ${most}.`);
  }
  if (bounds === undefined) return {value: camera};
  const isBox = Array.isArray(bounds) && bounds.length === 4 && bounds.every(Number.isFinite) && bounds[1] <= bounds[3];
  check(isBox, "The camera's bounds are four numbers: [west, south, east, north].");
  check((rest.lon ?? rest.lat ?? rest.zoom) === undefined, 'Give a camera bounds, or lon, lat and zoom, not both.');
  return {value: camera};
}

/** Throws unless a camera that has just been given suits the picture. An older one gives way when the picture changes. */
export function checkCamera(camera: CameraOption | null | undefined, position: Position | undefined): void {
  if (!camera || !position) return;
  const {bounds: [west, south, east, north] = [0, 0, 1, 1], ...rest} = camera;
  if (position.kind === 'plot') {
    const rule = "A plot's camera has only bounds: [least x, least y, greatest x, greatest y].";
    check(Object.keys(rest).length === 0 && west < east && south < north, rule);
  } else {
    const areDegrees = [west, east].every(lon => Math.abs(lon) <= 540) && south >= -90 && north <= 90;
    check(areDegrees, "The camera's bounds are degrees of longitude and latitude: [west, south, east, north].");
  }
}

export const isTileUrl = (url: unknown): url is string =>
  typeof url === 'string' && [/\{z\}/, /\{x\}/, /\{-?y\}/].every(part => part.test(url));

function isBasemap(style: BasemapOption): boolean {
  if (typeof style === 'object') return 'layers' in style || isTileUrl((style as TileSet).url);
  return typeof style === 'string'
    ? BASEMAP_NAMES.some(name => name === style) || /[/:]|\.json/.test(style) || !style
    : typeof style === 'boolean';
}

export const VIEW_OPTIONS = {
  title: option<string>({
    scope: 'view',
    doc: 'Shown above the picture, in a PNG and in an exported page.',
    byDefault: 'none',
    python: 'str',
    control: {kind: 'text', label: 'Title', placeholder: 'none'},
    resolve: checked(title => typeof title === 'string', 'title is text.')
  }),
  basemap: option<BasemapOption>({
    scope: 'view',
    doc: 'True, `"light"` or `"dark"` for street tiles from [OpenFreeMap](https://openfreemap.org); an XYZ URL, or `{url, attribution}`; a MapLibre style or its URL; or `"none"`. In Python also an xyzservices provider.',
    byDefault: 'an offline outline of land, borders and towns, which fades out before street level',
    python: 'bool | str | dict[str, Any]',
    control: {
      kind: 'text',
      label: 'Basemap',
      placeholder: 'light, dark or a URL',
      suggestions: BASEMAP_NAMES,
      parse: text => (text === 'none' ? text : parseScalar(text))
    },
    resolve: checked(
      isBasemap,
      'basemap is true, "light" or "dark" for street tiles, "none", a URL with {z}, {x} and {y}, or a MapLibre style or its URL.'
    )
  }),
  camera: option<CameraOption>({
    scope: 'view',
    doc: '`{lon, lat, zoom, pitch, bearing}`, or any of them, or `{bounds: [west, south, east, north]}`. It [follows the user](styling.md#the-camera).',
    byDefault: 'fitted to the data',
    python: 'dict[str, Any]',
    resolve: resolveCamera
  }),
  height: option<number>({
    scope: 'view',
    doc: 'Of the picture, in pixels.',
    byDefault: '460',
    python: 'float',
    resolve: checked(height => Number.isFinite(height) && height > 0, 'height is a positive number of pixels.')
  })
};
