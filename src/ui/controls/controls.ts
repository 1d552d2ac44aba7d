import {ranked} from '../../data/value-search.js';
import {html, setText} from '../../dom/elements.js';
import {keepInView} from '../../dom/pop-ups.js';
import type {Params, ParamValue, Scalar} from '../../predicate/expr.js';
import {placeOf, scalarAt} from '../../scales/literals.js';
import {Scheduler} from '../../signals/scheduler.js';
import type {ControlSpec} from '../../spec/controls.js';
import type {Domain} from '../../store/param-domains.js';
import type {Type} from '../../types/type.js';
import {watchReach} from '../reach.js';
import {isList, isTyped, textOf, valueFrom} from './param-text.js';
import {Slider} from './slider.js';

export interface Control {
  parts: (HTMLElement | string)[];
  show(values: ParamValue[]): void;
  stop?(): void;
}

export type SetParams = (params: Params) => Promise<void>;

/** Called when the user reaches for a control, and before each move, with the way to list the values that it offers. */
export type OnReach = (stops: () => Scalar[]) => void;

const LISTED = 200;

export function textBox(name: string, set: SetParams, type?: Type): Control {
  const box = html('input', 'value', {type: 'text', 'aria-label': `$${name}`, spellcheck: 'false'});
  let shown: ParamValue = null;
  /** What the user has typed since the box got the focus, and the value that it was last read as. */
  let typed: string | undefined;
  let sent: ParamValue | undefined;
  const show = ([value]: ParamValue[]): void => {
    shown = value;
    if (typed !== undefined && textOf(sent ?? null) === textOf(value)) return;
    typed = undefined;
    box.value = textOf(value);
    box.size = Math.max(
      type?.kind === 'timestamp' ? 19 : type && type.kind !== 'text' ? 6 : 14,
      Math.min(30, box.value.length)
    );
    box.removeAttribute('aria-invalid');
  };
  box.addEventListener('input', () => {
    typed = box.value;
    const value = valueFrom(typed, shown, type);
    box.setAttribute('aria-invalid', String(value === undefined));
    if (value === undefined) return;
    sent = value;
    set({[name]: value});
  });
  const showValueInForce = (): void => {
    typed = undefined;
    show([shown]);
  };
  box.addEventListener('blur', showValueInForce);
  box.addEventListener('keydown', ({key}) => (key === 'Enter' || key === 'Escape') && showValueInForce());
  return {parts: [box], show};
}

function slider(names: string[], type: Type, stops: number[], set: SetParams, onReach: OnReach): Control {
  const reach = (): void => onReach(() => stops.map(stop => scalarAt(stop, type)));
  const labels = names.map(name => `$${name}`);
  const track = new Slider(
    labels.join(' to '),
    labels.map(label => `${label} slider`),
    (positions, moved) => {
      reach();
      const values = names.map((name, i) => [name, scalarAt(stops[positions[i]], type)]);
      return set(Object.fromEntries(moved === undefined ? values : [values[moved]]));
    }
  );
  watchReach(track.element, reach);
  const boxes = names.map(name => textBox(name, set, type));
  const nearest = (value: ParamValue): number => {
    const place = placeOf(value as Scalar, type);
    return stops.reduce((best, stop, i) => (Math.abs(stop - place) < Math.abs(stops[best] - place) ? i : best), 0);
  };
  return {
    parts: [track.element, ...boxes.flatMap(box => box.parts)],
    stop: () => track.stop(),
    show(values) {
      track.show(values.map(nearest), stops.length - 1, values.map(textOf));
      for (const [i, box] of boxes.entries()) box.show([values[i]]);
    }
  };
}

function checkBox(name: string, set: SetParams): Control {
  const box = html('input', '', {type: 'checkbox', 'aria-label': `$${name}`});
  box.addEventListener('input', () => set({[name]: box.checked}));
  return {
    parts: [box],
    show([value]) {
      box.checked = value === true;
    }
  };
}

/** A list that drops down, with a search box, since a column may have thousands of values. */
function chooser(
  name: string,
  {categories = [], search: searchColumn}: Domain,
  many: boolean,
  set: SetParams,
  onReach: OnReach
): Control {
  const summary = html('summary', '', {title: `Choose $${name}`});
  const search = html('input', '', {type: 'search', placeholder: 'Search', 'aria-label': `Search values for $${name}`});
  const list = html('div', 'options', {role: 'group', 'aria-label': `Values for $${name}`});
  const popover = html('div', 'popover', {}, search, list);
  const details = html('details', 'chooser', {}, summary, popover);
  details.addEventListener('toggle', () => details.open && keepInView(popover));
  watchReach(details, () => onReach(() => categories.slice(0, LISTED)));
  const boxes = new Map<HTMLInputElement, Scalar>();
  let chosen: Scalar[] = [];
  const fill = (found: Scalar[], note: string): void => {
    boxes.clear();
    const options = found.slice(0, LISTED).map(value => {
      const box = html('input', '', {type: many ? 'checkbox' : 'radio'});
      box.checked = chosen.includes(value);
      box.addEventListener('input', () =>
        set({[name]: !many ? value : box.checked ? [...chosen, value] : chosen.filter(other => other !== value)})
      );
      boxes.set(box, value);
      return html('label', '', {}, box, textOf(value) || '(empty)');
    });
    list.replaceChildren(...(options.length > 0 ? options : [html('span', 'note', {}, note)]));
  };
  const searching = new Scheduler(error => fill([], error.message));
  /** The values that are at hand show at once, and the rest of the column's follow. */
  const find = (): void => {
    const text = search.value;
    const matching = (values: Scalar[]): Scalar[] => ranked(new Set([...chosen, ...values]), text, textOf);
    const known = matching(categories);
    fill(known, text ? 'Searching…' : 'No values');
    searching.cancel();
    if (!text || !searchColumn) return;
    searching.run(async abort => {
      const all = matching([...categories, ...(await searchColumn(text, abort))]);
      if (!abort.aborted && (all.length > known.length || all.length === 0)) fill(all, 'No value has that text');
    });
  };
  summary.addEventListener('click', find);
  search.addEventListener('input', find);
  details.addEventListener('focusout', ({relatedTarget}) => {
    if (!details.contains(relatedTarget as Node) && !details.matches(':hover')) details.open = false;
  });
  details.addEventListener('keydown', ({key}) => {
    if (key !== 'Escape') return;
    details.open = false;
    summary.focus();
  });
  return {
    parts: [details],
    stop: () => searching.cancel(),
    show([value]) {
      chosen = isList(value) ? [...value] : [value as Scalar];
      setText(summary, textOf(chosen) || 'none');
      for (const [box, option] of boxes) box.checked = chosen.includes(option);
    }
  };
}

export const isShape = (value: ParamValue): boolean =>
  typeof value === 'object' && value !== null && 'type' in value && (!isTyped(value) || value.type === 'GEOMETRY');

/** `domain` is undefined while its column loads. `value` is that of the first parameter. */
export function controlFor(
  spec: ControlSpec,
  domain: Domain | undefined,
  value: ParamValue,
  set: SetParams,
  onReach: OnReach
): Control {
  const {kind, names, subject} = spec;
  const [name] = names;
  if (isShape(value)) return {parts: [], show() {}};
  if (typeof value === 'boolean') return checkBox(name, set);
  if (subject && domain?.stops) return slider(names, subject.type, domain.stops, set, onReach);
  if (domain?.categories) return chooser(name, domain, kind === 'choices', set, onReach);
  const boxes = names.map(each => textBox(each, set, subject?.type));
  return {parts: boxes.flatMap(box => box.parts), show: values => boxes.map((box, i) => box.show([values[i]]))};
}
