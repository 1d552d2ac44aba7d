import {containEvents, html, isDark} from '../dom/elements.js';
import {WhereError} from '../predicate/diagnostics.js';
import {canvasFrame} from '../render/canvas-frame.js';
import {GlContext} from '../render/gl-context.js';
import {hitsAt} from '../render/picking.js';
import {Renderer} from '../render/renderer.js';
import type {Scales} from '../scales/scale.js';
import {watch} from '../signals/waiting.js';
import type {CameraOption} from '../spec/options/view.js';
import {inScope, type Options, withChanges} from '../spec/options.js';
import type {State} from '../store/layer-editor.js';
import {type GivenLayer, ViewStore} from '../store/view-store.js';
import {STYLE} from '../ui/css/index.js';
import {Drawers} from '../ui/drawers.js';
import {layerControls} from '../ui/layer-controls.js';
import {farRowsNote, heading, pointerPosition, scaleBar, streetsOffer} from '../ui/map-furniture.js';
import {addTooltip} from '../ui/pointer/pointing.js';
import {addSelecting, cardHolder} from '../ui/pointer/selecting.js';
import {addSketching} from '../ui/pointer/sketching.js';
import type {PrintOptions} from '../ui/print.js';
import {snapshot} from '../ui/snapshot.js';
import {viewButtons} from '../ui/view-buttons.js';
import {type Changes, type Data, isPromise, toSource, untag, type ViewOptions, whenResolved} from './inputs.js';
import {type ExplorerLayer, editorsFor, membersOf, stateOf} from './members.js';

export type {Loaded, Need, Source} from '../data/source.js';
export type {Slice} from '../spec/options/rows.js';
export type {Options} from '../spec/options.js';
export type {Changes, Data, ViewOptions} from './inputs.js';
export type {ExplorerLayer} from './members.js';
export type {CameraOption, PrintOptions};

export interface LayerSpec {
  data: Data;
  options: Changes;
  /** Set by an exported page: the scales of the whole table, of which its data is a part. */
  scales?: Scales;
}

export interface Picked {
  layer: number;
  /** A position in that layer's source. */
  row: number;
}

/**
 * Stands for its first layer, but `update` waits for them all. Fires `input` when a layer's `value` changes, and
 * `change` when the user has edited a clause, a parameter, a slice, the selection or how rows are drawn; `event.detail.layer` says which.
 * Fires `camera` when that has been set, or has come to rest after a move.
 */
export interface Explorer extends HTMLElement, ExplorerLayer {
  readonly layers: readonly ExplorerLayer[];
  /** As its `data-state` attribute has it. */
  readonly state: State;
  /** The matching row that is drawn at a place, given in CSS pixels from the top left of the canvas. */
  pick(x: number, y: number): Picked | undefined;
  /** What is in view. Assigning sets the option, and null fits the data again. */
  camera: CameraOption | null;
  /** The finished picture with its title and legends: as it is on screen, or else drawn anew at some size. */
  toPNG(options?: PrintOptions): Promise<Blob>;
  /** Frees the WebGL context. */
  dispose(): void;
}

/** One of several tables for `explore`. Later layers are drawn over earlier ones. */
export function layer(data: Data, options: Changes = {}): LayerSpec {
  return {data, options};
}

const isLayerSpec = (item: Partial<LayerSpec> | undefined): boolean => Boolean(item?.data && item.options);

function layersIn(data: Data | readonly LayerSpec[]): readonly LayerSpec[] {
  if (!Array.isArray(data) || !data.some(isLayerSpec)) return [layer(data as Data)];
  if (data.every(isLayerSpec)) return data;
  throw new WhereError('type', 'A list given to explore holds either rows, or layer(data, options) for each table.');
}

/** The explorer's own options are those of its first layer. Shared ones may be given anywhere, and parameters pool. */
export function gather(specs: readonly LayerSpec[], own: Changes = {}): [GivenLayer[], Options] {
  const given: Options[] = [];
  for (const each of [...specs.map(spec => spec.options), own]) {
    const taken = given.flatMap(({params}) => Object.keys(params ?? {}));
    given.push(withChanges({}, untag(each, null, taken)));
  }
  const shared = given.map(options => inScope('view', options)).reduce(withChanges);
  if (given.some(({params}) => params)) shared.params = Object.assign({}, ...given.map(({params}) => params));
  const layers = specs.map(({data, scales}, i) => {
    const all = withChanges(given[i], i === 0 ? given[specs.length] : {});
    return {source: toSource(data), options: {...inScope('layer', all), ...inScope('selection', all)}, scales};
  });
  return [layers, shared];
}

/** A map or a plot of the rows that match a clause. Throws a WhereError for a bad clause or option. */
export function explore(
  data: Data | PromiseLike<Data> | readonly LayerSpec[],
  viewOptions: ViewOptions = {}
): Explorer {
  if (isPromise(data)) return whenResolved(data, source => explore(source, viewOptions));
  const {invalidation, findParams, ...options} = viewOptions;
  const frame = canvasFrame();
  const context = new GlContext(frame);
  const store = new ViewStore(...gather(layersIn(data), options), context);
  const {lifetime} = store;
  lifetime.addEventListener('abort', () => context.dispose());
  // The context is made while the first columns load. If there is none, the first run says so.
  context.open().catch(() => {});

  const root = html('div', '', {class: 'wheredeck'});
  const renderer = new Renderer(store, frame, context);
  watch(lifetime, () => root.setAttribute('data-drawn', String(renderer.covered.value.rows)));
  const editors = editorsFor(root, store);
  for (const editor of editors) editor.findParams = findParams;
  async function toPNG(size?: PrintOptions): Promise<Blob> {
    if (!size || Object.keys(size).length === 0) return snapshot(store, renderer);
    const [given, seenAt] = [store.given(), store.camera.view.peek()?.size];
    const {print} = await import('../ui/print.js');
    return print(...given, {theme: root.isConnected && isDark(root) ? 'dark' : 'light', ...size}, seenAt);
  }
  const drawers = new Drawers(lifetime, toPNG);
  const controls = editors.map(editor => layerControls(editor, drawers.tabsFor(editor), editors));
  const scale = scaleBar(store);
  scale.append(pointerPosition(frame, store));
  frame.append(
    html('div', 'corner', {}, streetsOffer(editors[0]), farRowsNote(store), scale),
    viewButtons(root, editors[0])
  );
  let announced = store.camera.option.peek();
  watch(lifetime, () => {
    if (store.camera.option.value === announced) return;
    announced = store.camera.option.value;
    queueMicrotask(() => root.dispatchEvent(new CustomEvent('camera', {bubbles: true})));
  });
  addSketching(frame, store, editors);
  addTooltip(frame, store);
  addSelecting(frame, store, editors);
  renderer.element.append(cardHolder(lifetime, editors));

  const notices = html('div', 'notices', {}, ...controls.map(({messages}) => messages));
  const parts = [
    html('div', 'above', {}, ...controls.flatMap(({above}) => above), heading(store)),
    html('div', 'body', {}, ...controls.map(({progress}) => progress), notices, renderer.element),
    html('div', 'below', {}, ...controls.flatMap(({below}) => below)),
    drawers.side,
    drawers.bottom
  ];
  containEvents(parts);
  // The style goes last and inside, so that it follows the view into a shadow root or another document.
  root.append(...parts, html('style', '', {}, STYLE));
  invalidation?.then(() => store.dispose());

  const layers = editors.map(membersOf);
  const members: Omit<Explorer, keyof HTMLElement | keyof ExplorerLayer> & Pick<Explorer, 'update'> = {
    layers,
    get state() {
      return stateOf(editors);
    },
    get camera() {
      return store.camera.current;
    },
    set camera(camera) {
      store.update(0, {camera: camera ?? null}).catch(() => {});
    },
    async update(changes) {
      await Promise.all(layers.map((each, i) => each.update(i === 0 ? changes : {})));
    },
    pick(x, y) {
      const scenes = store.layers.map(({scene}) => scene.peek());
      for (const {layer, hit} of hitsAt(store.camera.view.peek(), scenes, [x, y])) {
        if ('row' in hit) return {layer, row: hit.row};
      }
      return undefined;
    },
    toPNG,
    dispose: () => store.dispose()
  };
  for (const each of [layers[0], members]) Object.defineProperties(root, Object.getOwnPropertyDescriptors(each));
  return root as HTMLElement as Explorer;
}
