/** The members and events that an explorer and a clause input both have. */
import {computed} from '@preact/signals-core';
import {groupColormaps} from '../data/groups/group-scales.js';
import type {Where} from '../dialect/parse.js';
import type {DataFrame} from '../frame/data-frame.js';
import type {Params} from '../predicate/expr.js';
import {describeScale, type ScaleDescription} from '../scales/palette.js';
import {SCALED, type Scaled} from '../scales/scale.js';
import {watch} from '../signals/waiting.js';
import {check, listed} from '../spec/option-def.js';
import type {Slice} from '../spec/options/rows.js';
import type {Options} from '../spec/options.js';
import {History} from '../store/history.js';
import {LayerEditor, STATES, type State} from '../store/layer-editor.js';
import type {ViewStore} from '../store/view-store.js';
import {addKeys, keepFocus} from '../ui/keys.js';
import {type Changes, type Data, toSource, untag} from './inputs.js';

/** One table in an explorer, with its own clause. The view's options, such as `params`, are shared with the other layers. */
export interface ExplorerLayer {
  /** Resolves when the count and the full picture are done. Rejects with a WhereError, having changed nothing. */
  update(changes?: Changes): Promise<void>;
  /** Keeps the clause and the camera. `changes` apply in the same step, for data with other columns. */
  setData(data: Data, changes?: Changes): Promise<void>;
  /** The matching rows. Undefined until they are first known. */
  readonly value: DataFrame | undefined;
  /** Undefined until every row has been tested. */
  readonly count: number | undefined;
  readonly where: Where;
  readonly params: Params;
  readonly slice: Slice | null;
  /** The position of the selected row. Assigning throws a WhereError for a row that the data does not have. */
  selected: number | null;
  /** All the options in force, the user's choices included. */
  readonly options: Options;
  /** Of a mark that aggregates: a row for each group that is drawn, with its `geometry`, `count` and `color`. */
  readonly cells: DataFrame | undefined;
  /** The scale in force, or undefined if the option has none or the rows have not come. */
  scale(option: Scaled): ScaleDescription | undefined;
  explain(options?: {analyze?: boolean}): string;
}

export function membersOf(editor: LayerEditor): ExplorerLayer {
  const {store, view, index} = editor;
  const options = computed(() => view.optionsOf(index));
  const cells = computed(() => store.scene.value?.mark.table?.(store.scene.value));
  const untagged = (changes: Changes = {}): Options => untag(changes, view.shared.params, view.paramsOutside(index));
  return {
    update: async changes => editor.update(untagged(changes)),
    setData: async (data, changes) => editor.update(untagged(changes), toSource(data)),
    get value() {
      return store.value.peek();
    },
    get count() {
      return store.status.peek().count;
    },
    get where() {
      return options.peek().where ?? '';
    },
    get params() {
      return store.entry.peek().layer.params;
    },
    get slice() {
      return options.peek().slice ?? null;
    },
    get selected() {
      return options.peek().selected ?? null;
    },
    set selected(selected) {
      // A failure of the run that it joins is shown by the view.
      view.update(index, {selected: selected ?? null}).catch(() => {});
    },
    get options() {
      return options.peek();
    },
    get cells() {
      return cells.peek();
    },
    scale(option) {
      check(SCALED.includes(option), `There are scales for ${listed(SCALED)}.`);
      const scene = store.scene.peek();
      if (!scene) return undefined;
      const {
        mark,
        layer: {values}
      } = scene;
      const scale = {color: mark.colors(scene), size: mark.sizes(scene), elevation: scene.heights}[option]?.scale;
      const {cmap, fallback} = mark.table ? groupColormaps(values) : {cmap: values.cmap, fallback: undefined};
      return scale && describeScale(option, scale, cmap, fallback);
    },
    explain: ({analyze = false} = {}) => store.explain(analyze)
  };
}

/** The most pressing state of any layer. */
export const stateOf = (editors: readonly LayerEditor[]): State =>
  STATES.find(state => editors.some(editor => editor.state.value === state)) ?? 'ready';

/**
 * An editor for each layer, whose changes `root` announces as `change` and `input` events, and shows as its state.
 * They share its keys and one undo history.
 */
export function editorsFor(root: HTMLElement, store: ViewStore): LayerEditor[] {
  const history = new History(store);
  addKeys(root, history, store.lifetime);
  const editors = store.layers.map((layerStore, layer) => {
    const fire = (type: string): void =>
      void root.dispatchEvent(new CustomEvent(type, {bubbles: true, detail: {layer}}));
    const editor = new LayerEditor(store, layer, history, {
      onChange: () => fire('change'),
      onGesture: () => keepFocus(root)
    });
    let announced: DataFrame | undefined;
    watch(store.lifetime, () => {
      const {value, result, isFiltering} = layerStore;
      const isOvertaken = isFiltering.value && result.value?.layer !== layerStore.layer;
      if (value.value === announced || isOvertaken || editor.isTyping.value) return;
      announced = value.value;
      // By then the rest of the page has followed the store too.
      queueMicrotask(() => store.lifetime.aborted || fire('input'));
    });
    return editor;
  });
  watch(store.lifetime, () => {
    root.dataset.state = stateOf(editors);
  });
  return editors;
}
