/** With `MapView({repeat: true})`, deck.gl draws a layer once for each copy of the world square that is in view. */
import {type Layer, type Viewport, WebMercatorViewport} from '@deck.gl/core';
import {groundAtCenter} from './clip.js';
import {type Extent, WORLD} from './fixed-point.js';

export type DrawOptions = Parameters<Layer['draw']>[0];

/** The viewport of the copy that is being drawn. A layer's `context.viewport` is the same for every copy. */
export const drawnViewport = ({shaderModuleProps}: DrawOptions): Viewport => shaderModuleProps.project.viewport;

/**
 * The viewports through which to draw shapes in one of deck.gl's draws. Their x spans `[left, right]`.
 *
 * deck.gl's shaders measure positions from `viewport.center`, which for a copy is a world away, so at street zoom its
 * shapes would shake. The viewports given here have the camera itself moved instead. A shape that crosses the
 * antimeridian also reaches in from a square that is out of view, so the outermost copies draw their neighbours too.
 */
export function worldCopyViewports(options: DrawOptions, [left, right]: Extent = [0, WORLD]): Viewport[] {
  const viewport = drawnViewport(options);
  if (!(viewport instanceof WebMercatorViewport)) return [viewport];
  const own = Math.round((groundAtCenter(viewport)[0] - viewport.center[0]) / WORLD);
  const shifts = [own];
  if ((own !== 0 || viewport.subViewports) && (left < 0 || right > WORLD)) {
    const bounds = viewport.getBounds();
    const [west, east] = [bounds[0], bounds[2]].map(longitude => ((longitude + 180) / 360) * WORLD);
    for (let worlds = 1; west >= 0 && west + worlds * WORLD < right; worlds++) shifts.push(own + worlds);
    for (let worlds = 1; east <= WORLD && east - worlds * WORLD > left; worlds++) shifts.push(own - worlds);
  }
  return shifts.map(worlds =>
    worlds === 0 ? viewport : new WebMercatorViewport({...viewport, longitude: viewport.longitude + worlds * 360})
  );
}
