import {setCondition} from '../../dialect/edit.js';
import {toExpr} from '../../dialect/parse.js';
import {html} from '../../dom/elements.js';
import {iconButton} from '../../dom/icons.js';
import type {Params} from '../../predicate/expr.js';
import {type ControlSpec, type Domain, findDomain, inferControls, paramsIn} from '../../spec/controls.js';
import {keyOf} from '../../store/param-defaults.js';
import {same} from '../../types/same.js';
import type {Panel, Workspace} from '../panel.js';
import {type Control, controlFor, isShape} from './controls.js';

interface Row {
  spec: ControlSpec;
  element: HTMLElement;
  control?: Control;
  shown?: unknown[];
}

/** A control for each parameter of the clause. */
export class Parameters implements Panel {
  readonly element = html('div', 'params', {role: 'group', 'aria-label': 'Parameters'});
  #rows = new Map<string, Row>();
  #data: unknown[] = [];
  #where: unknown;

  constructor(private readonly space: Workspace) {}

  get #params(): Params {
    return this.space.live.settings.options.params ?? {};
  }

  show(): void {
    const {data: source, settings} = this.space.live;
    const data = [source, source.numRows];
    if (!same(data, this.#data)) this.dispose();
    if (!same(data, this.#data) || settings.options.where !== this.#where) this.#arrange();
    [this.#data, this.#where] = [data, settings.options.where];
    for (const row of this.#rows.values()) this.#showValues(row);
  }

  dispose(): void {
    for (const {control} of this.#rows.values()) control?.stop?.();
    this.#rows.clear();
  }

  #arrange(): void {
    const {source, settings} = this.space.live;
    const specs =
      settings.clause.params.length > 0 ? inferControls(toExpr(settings.options.where ?? ''), source.fields) : [];
    const before = this.#rows;
    this.#rows = new Map(
      specs.map(spec => {
        const key = `${spec.names} ${keyOf(spec)}`;
        return [key, before.get(key) ?? this.#rowFor(spec)];
      })
    );
    const elements = [...this.#rows.values()].map(row => row.element);
    if (!same(elements, [...this.element.children])) this.element.replaceChildren(...elements);
  }

  #rowFor(spec: ControlSpec): Row {
    const row: Row = {spec, element: html('div', 'param')};
    this.#fill(row, undefined);
    if (spec.subject && spec.kind !== 'pattern') {
      findDomain(spec, this.space)
        // Without a domain the text box stays, which can set any value.
        .then(
          domain => row.element.parentNode && this.#fill(row, domain),
          () => {}
        );
    }
    return row;
  }

  #fill(row: Row, domain: Domain | undefined): void {
    const {spec} = row;
    const [name] = spec.names;
    const value = this.#params[name];
    const set = (params: Params): Promise<void> => this.space.edit({params: {...this.#params, ...params}});
    const clear = (): unknown => this.space.rewrite(text => setCondition(text, term => paramsIn(term).includes(name)));
    row.control = controlFor(spec, domain, value, set);
    row.shown = undefined;
    row.element.replaceChildren(
      html('span', 'label', {}, spec.names.map(each => `$${each}`).join(' – ')),
      ...row.control.parts,
      ...(isShape(value) ? [iconButton('close', `Remove $${name}`, clear)] : [])
    );
    this.#showValues(row);
  }

  #showValues(row: Row): void {
    const values = row.spec.names.map(name => this.#params[name]);
    if (!same(values, row.shown)) row.control?.show(values);
    row.shown = values;
  }
}
