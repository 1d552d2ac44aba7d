import {Deck, type DeckProps, MapView, OrthographicView, WebMercatorViewport} from '@deck.gl/core';
import type {RenderPipeline} from '@luma.gl/core';
import {type WebGLDevice, webgl2Adapter} from '@luma.gl/core/webgl';
import {GpuUnavailable} from '../gpu/columns.js';
import {GpuFilter} from '../gpu/filter.js';
import {memoryFailures} from '../gpu/memory.js';
import {finished} from '../gpu/readback.js';
import {WORLD} from '../layers/fixed-point.js';
import type {Camera} from './camera.js';

type Views = (MapView | OrthographicView)[];

/** Asking whether memory ran out waits for the GPU, so it is done once the picture has been still for this long. */
const CHECK_MS = 500;

const mercator = new WebMercatorViewport();
/** Normalising would forbid a view taller than the world, which a fitted one may be. */
const CONTROLLER = {dragRotate: false, touchRotate: false, inertia: false, normalize: false};
const MAP = new MapView({
  id: 'map',
  controller: {...CONTROLLER, keyboard: {rotateSpeedX: 0, rotateSpeedY: 0}}
});
const COPIES = ['west', 'east'].map(id => new MapView({id}));
const PLOT = new OrthographicView({id: 'plot', flipY: false, controller: CONTROLLER});

/** deck.gl's props for a camera. Each further copy of the world is a view, whose camera is moved the other way. */
export function viewProps(
  kind: 'map' | 'plot',
  {center, zoom}: Camera,
  copies: readonly number[] = [0]
): Pick<DeckProps<Views>, 'views' | 'viewState'> {
  if (kind === 'plot') {
    return {
      views: [PLOT],
      viewState: {plot: {target: [center[0], center[1]], zoomX: zoom[0], zoomY: zoom[1], minZoom: -8, maxZoom: 32}}
    };
  }
  const [longitude, latitude] = mercator.unprojectFlat([...center]);
  const views = [MAP, ...COPIES].slice(0, copies.length);
  const shared = {latitude, zoom: zoom[0], minZoom: -2, maxZoom: 24, maxPitch: 0};
  const states = views.map(({id}, i) => [id, {...shared, longitude: longitude - (copies[i] / WORLD) * 360}]);
  return {views, viewState: Object.fromEntries(states)};
}

/** A pipeline's own status is brought up to date only when it draws, which an empty or hidden layer never does. */
function isLinking({sharedRenderPipeline}: RenderPipeline): boolean {
  return (sharedRenderPipeline as {linkStatus?: string} | null)?.linkStatus === 'pending';
}

/** One canvas, with its WebGL context and all that lives there. */
export class Surface extends Deck<Views> {
  readonly filter: GpuFilter;
  #checking?: ReturnType<typeof setTimeout>;
  /** How many allocations had been made by the last check. */
  #checked = 0;
  #wasBlank = false;

  private constructor(
    readonly webgl: WebGLDevice,
    props: DeckProps<Views>
  ) {
    super({...props, device: webgl});
    this.filter = new GpuFilter(webgl);
  }

  static async open(canvas: HTMLCanvasElement, onMove: (camera: Camera) => void): Promise<Surface> {
    const device = await webgl2Adapter
      .create({createCanvasContext: {canvas, alphaMode: 'premultiplied'}, webgl: {antialias: false, depth: false}})
      .catch(() => {
        throw new GpuUnavailable('this browser gives no WebGL2');
      });
    return new Promise(resolve => {
      const surface: Surface = new Surface(device, {
        ...viewProps('plot', {center: [0, 0], zoom: [0, 0]}),
        touchAction: 'pan-y',
        _pickable: false,
        onLoad: () => resolve(surface),
        onError: error => device.isLost || reportError(error),
        onViewStateChange({viewState}) {
          const {longitude, latitude, zoom, target, zoomX, zoomY} = viewState as Record<string, never>;
          const north = Math.max(-85, Math.min(85, latitude));
          if (target) onMove({center: [target[0], target[1]], zoom: [zoomX, zoomY]});
          else onMove({center: mercator.projectFlat([longitude, north]), zoom: [zoom, zoom]});
        }
      });
      // deck.gl may never load on a context that is taken away at once.
      device.lost.then(() => resolve(surface));
    });
  }

  /** The canvas learns its size a frame late, and a frame drawn before that would be drawn again. */
  hasSize([width, height]: readonly number[]): boolean {
    const {isInitialized} = this.webgl.getDefaultCanvasContext();
    return isInitialized && Math.abs(this.width - width) < 1 && Math.abs(this.height - height) < 1;
  }

  /** Without waiting for the next animation frame, which a background tab never gets. Gives whether every layer drew. */
  drawNow(): boolean {
    this.layerManager?.updateLayers();
    const isBlank = this.layerManager?.getLayers().length === 0;
    // Clearing a canvas that is clear would still have the browser composite it.
    if (!(isBlank && this.#wasBlank)) this.redraw('asked');
    this.#wasBlank = isBlank;
    clearTimeout(this.#checking);
    this.#checking = setTimeout(() => this.#checkMemory(), CHECK_MS);
    const models = this.layerManager?.getLayers().flatMap(layer => layer.getModels());
    return this.width > 0 && models !== undefined && models.every(({pipeline}) => !isLinking(pipeline));
  }

  /** A buffer that found no memory draws nothing. Giving up the context frees all, and the picture makes another. */
  async #checkMemory(): Promise<void> {
    const counts = this.webgl.statsManager.getStats('GPU Resource Counts');
    const allocations = counts.get('Buffers Created').count + counts.get('Textures Created').count;
    if (allocations === this.#checked || !this.layerManager?.getLayers().length) return;
    const check = this.#checking;
    await finished(this.webgl);
    if (check !== this.#checking) return;
    this.#checked = allocations;
    if (memoryFailures(this.webgl) > 0) this.webgl.loseDevice();
  }

  override finalize(): void {
    clearTimeout(this.#checking);
    this.#checking = undefined;
    super.finalize();
    this.webgl.destroy();
  }
}
