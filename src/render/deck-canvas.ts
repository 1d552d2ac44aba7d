/** deck.gl on one canvas. The names that deck.gl and luma.gl do not document are used here, and in no other renderer file. */
import {Deck, type Layer, type MapView, type OrthographicView} from '@deck.gl/core';
import type {RenderPipeline} from '@luma.gl/core';
import {type WebGLDevice, webgl2Adapter} from '@luma.gl/core/webgl';
import type {Camera} from '../camera/camera.js';
import type {View} from '../camera/view.js';
import type {Box} from '../geometry/measures.js';
import {GpuUnavailable} from '../gpu/columns.js';
import {GpuFilter} from '../gpu/filter.js';
import {memoryFailures} from '../gpu/memory.js';
import {finished} from '../gpu/readback.js';
import {placeOfDegrees} from '../layers/mercator.js';

type Views = (MapView | OrthographicView)[];

export interface CanvasEvents {
  onMove(camera: Camera): void;
  /** Called when a picture that allocated memory has been found to have it all, or not. */
  onMemory(isEnough: boolean): void;
}

/** Asking whether memory ran out waits for the GPU, so it is done once the picture has been still for this long. */
const CHECK_MS = 500;
const MAX_LATITUDE = 85;

/** A pipeline's own status is brought up to date only when it draws, which an empty or hidden layer never does. */
function isLinking({sharedRenderPipeline}: RenderPipeline): boolean {
  return (sharedRenderPipeline as {linkStatus?: string} | null)?.linkStatus === 'pending';
}

function cameraOf(viewState: object): Camera {
  const {longitude, latitude, zoom, pitch, bearing, target, zoomX, zoomY} = viewState as Record<string, never>;
  if (target) return {center: [target[0], target[1]], zoom: [zoomX, zoomY]};
  const north = Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, latitude));
  return {center: placeOfDegrees([longitude, north]), zoom: [zoom, zoom], pitch, bearing};
}

/** One canvas, with its WebGL context and all that lives there. */
export class DeckCanvas extends Deck<Views> {
  readonly filter: GpuFilter;
  #checking?: ReturnType<typeof setTimeout>;
  /** How many allocations had been made by the last check. */
  #checked = 0;
  #wasBlank = false;
  #isDragging = false;

  private constructor(
    readonly webgl: WebGLDevice,
    private readonly events: CanvasEvents,
    useDevicePixels: number | true,
    onLoad: () => void
  ) {
    super({
      device: webgl,
      useDevicePixels,
      views: [],
      touchAction: 'pan-y',
      _pickable: false,
      onLoad,
      onError: error => webgl.isLost || reportError(error),
      onViewStateChange: ({viewState, interactionState}) => this.#follow(viewState, interactionState.isDragging)
    });
    this.filter = new GpuFilter(webgl);
  }

  static async open(
    canvas: HTMLCanvasElement,
    useDevicePixels: number | true,
    events: CanvasEvents
  ): Promise<DeckCanvas> {
    const device = await webgl2Adapter
      .create({
        createCanvasContext: {canvas, useDevicePixels, alphaMode: 'premultiplied'},
        webgl: {antialias: false, depth: true},
        ownsHandle: false
      })
      .catch(() => {
        throw new GpuUnavailable('this browser gives no WebGL2');
      });
    return new Promise(resolve => {
      const made: DeckCanvas = new DeckCanvas(device, events, useDevicePixels, () => resolve(made));
      // deck.gl may never load on a context that is taken away at once.
      device.lost.then(() => resolve(made));
    });
  }

  /** Each group of layers is drawn on each copy of the world where its box shows, unless a layer names its `copy`. Later groups go on top. */
  show(view: View, groups: readonly {layers: Layer[]; box: Box | undefined}[]): void {
    const copies = groups.map(({box}) => (box ? view.copiesOf(box) : []));
    const cameras = new Map([...new Set([0, ...copies.flat()])].map(shift => [shift, view.deckView(shift)]));
    const shownIn = new Map(
      groups.flatMap(({layers}, i) =>
        layers.map(({id, props}) => {
          const {copy} = props as {copy?: number};
          return [id, (copy === undefined ? copies[i] : [copy]).map(shift => cameras.get(shift)?.view.id)];
        })
      )
    );
    this.setProps({
      views: [...cameras.values()].map(each => each.view),
      viewState: Object.fromEntries([...cameras.values()].map(each => [each.view.id, each.state])),
      layers: groups.flatMap(({layers}) => layers),
      layerFilter: ({layer, viewport}) => shownIn.get(layer.id)?.includes(viewport.id) ?? false
    });
  }

  /** The canvas learns its size a frame late, and a frame drawn before that would be drawn again. */
  hasSize([width, height]: readonly number[]): boolean {
    const {isInitialized} = this.webgl.getDefaultCanvasContext();
    return isInitialized && Math.abs(this.width - width) < 1 && Math.abs(this.height - height) < 1;
  }

  /** The canvas's size in device pixels, once it has this size in CSS pixels. */
  pixelsAt(size: readonly number[]): number[] {
    const context = this.webgl.getDefaultCanvasContext();
    return this.hasSize(size)
      ? context.getDrawingBufferSize()
      : size.map(length => Math.round(length * context.cssToDeviceRatio()));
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

  /** At each end of a drag, deck.gl reports the camera that it last drew, which is old if frames are slow. */
  #follow(viewState: object, isDragging = false): void {
    const isAtEnd = isDragging !== this.#isDragging;
    this.#isDragging = isDragging;
    if (!isAtEnd) this.events.onMove(cameraOf(viewState));
  }

  /** A buffer that found no memory draws nothing, and says so only to one who asks. */
  async #checkMemory(): Promise<void> {
    const counts = this.webgl.statsManager.getStats('GPU Resource Counts');
    const allocations = counts.get('Buffers Created').count + counts.get('Textures Created').count;
    if (allocations === this.#checked || !this.layerManager?.getLayers().length) return;
    const check = this.#checking;
    await finished(this.webgl);
    if (check !== this.#checking || this.webgl.isLost) return;
    this.#checked = allocations;
    this.events.onMemory(memoryFailures(this.webgl) === 0);
  }

  override finalize(): void {
    clearTimeout(this.#checking);
    this.#checking = undefined;
    super.finalize();
    // luma.gl would give up even a context that is already lost, which Chromium warns of.
    if (!this.webgl.isLost) this.webgl.loseDevice();
    this.webgl.destroy();
  }
}
