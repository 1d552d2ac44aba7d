import {computed, signal, untracked} from '@preact/signals-core';
import {setCondition} from '../../dialect/edit.js';
import {toExpr} from '../../dialect/parse.js';
import {html} from '../../dom/elements.js';
import {iconButton} from '../../dom/icons.js';
import {track, watch} from '../../signals/waiting.js';
import type {Subject} from '../../spec/channels.js';
import {type ControlSpec, controlKey, inferControls, isTimeRange, paramsIn} from '../../spec/controls.js';
import type {ResolvedLayer} from '../../spec/resolve.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {type Domain, domainFor} from '../../store/param-domains.js';
import {same} from '../../types/same.js';
import type {Field} from '../../types/type.js';
import {controlFor, isShape, type OnReach} from './controls.js';

const usersOf = (name: string, editors: readonly LayerEditor[]): LayerEditor[] =>
  editors.filter(({store}) => store.layer.clause.params.includes(name));

/** What a layer's clause compares a parameter with. */
const subjectFor = (name: string, {options}: ResolvedLayer, fields: readonly Field[]): Subject | undefined =>
  inferControls(toExpr(options.where ?? ''), fields).find(({names}) => names.includes(name))?.subject;

/** One parameter's control, or one for a pair. It is a text box until its column's values are known. */
function parameterRow(
  editor: LayerEditor,
  spec: ControlSpec,
  editors: readonly LayerEditor[],
  lifetime: AbortSignal
): HTMLElement {
  const {store} = editor;
  const [name] = spec.names;
  const element = html('div', 'param');
  const domain = signal<Domain | undefined>(undefined);
  let timeline: typeof import('./timeline/index.js') | undefined;
  if (spec.subject && spec.kind !== 'pattern') {
    const loading = isTimeRange(spec) ? import('./timeline/index.js') : undefined;
    Promise.all([domainFor(spec, store.provider.summaries), loading]).then(
      ([found, code]) => {
        timeline = code;
        domain.value = found;
      },
      // The text box stays, which can set any value.
      () => {}
    );
  }
  const remove = (): void => {
    for (const user of usersOf(name, editors))
      user.rewrite(text => setCondition(text, term => paramsIn(term).includes(name)));
  };
  const onReach: OnReach = stops => {
    const {subject, names} = spec;
    for (const user of usersOf(name, editors)) {
      const {provider, layer} = user.store;
      const own = provider.prepare && (user === editor ? subject : subjectFor(name, layer, provider.source.fields));
      if (own) provider.prepare?.({subject: own, names, stops});
    }
  };
  const control = computed(() => {
    const first = untracked(() => store.layer.params[name]);
    const found = domain.value;
    const made = untracked(() =>
      timeline && found?.spread
        ? timeline.timeline(editor, spec, found.spread, lifetime, onReach)
        : controlFor(spec, found, first, params => editor.setParams(params), onReach)
    );
    return {
      ...made,
      parts: [...made.parts, ...(isShape(first) ? [iconButton('close', `Remove $${name}`, remove)] : [])]
    };
  });
  const label = html('span', 'label', {}, spec.names.map(each => `$${each}`).join(' – '));
  watch(lifetime, () => element.replaceChildren(label, ...control.value.parts));
  const values = spec.names.map(each => computed(() => store.layer.params[each] ?? null));
  watch(lifetime, () => control.value.show(values.map(({value}) => value)));
  lifetime.addEventListener('abort', () => control.peek().stop?.());
  return element;
}

/**
 * A control for each parameter of the clause. One is kept while the text changes around it. A shape that several
 * of `editors` use has one chip, under the first of them, which removes it from them all.
 */
export function parameterControls(editor: LayerEditor, editors: readonly LayerEditor[] = [editor]): HTMLElement {
  const {store, view} = editor;
  const element = html('div', 'params', {role: 'group', 'aria-label': 'Parameters'});
  const where = computed(() => (store.layer.clause.params.length > 0 ? store.layer.options.where : undefined));
  // Joined into text, so that it changes only when the names do.
  const shownAbove = computed(() => {
    const {clause, params} = store.layer;
    return clause.params.filter(name => isShape(params[name]) && usersOf(name, editors)[0] !== editor).join();
  });
  const numRows = computed(() => {
    track(store.provider.revision);
    return store.provider.source.numRows;
  });
  let rows = new Map<string, {element: HTMLElement; removal: AbortController}>();
  let data: unknown[] = [];

  function arrange(specs: readonly ControlSpec[], keeps: boolean): void {
    const before = rows;
    rows = new Map(
      specs.map(spec => {
        const key = `${spec.names} ${controlKey(spec)} ${spec.strict}`;
        const removal = new AbortController();
        return [
          key,
          (keeps && before.get(key)) || {element: parameterRow(editor, spec, editors, removal.signal), removal}
        ];
      })
    );
    for (const [key, row] of before) if (rows.get(key) !== row) row.removal.abort();
    if (!same([...rows.values()], [...before.values()]))
      element.replaceChildren(...[...rows.values()].map(row => row.element));
  }

  watch(view.lifetime, () => {
    const [{provider}, clause] = [store, where.value];
    const now = [provider, numRows.value];
    const omitted = shownAbove.value.split(',');
    untracked(() => {
      const specs = clause ? inferControls(toExpr(clause), provider.source.fields) : [];
      const own = specs.filter(
        ({names}) => !omitted.includes(names[0]) && !Object.hasOwn(store.layer.implicit, names[0])
      );
      arrange(own, same(now, data));
    });
    data = now;
  });
  view.lifetime.addEventListener('abort', () => {
    for (const {removal} of rows.values()) removal.abort();
  });
  return element;
}
