import {html} from '../../dom/elements.js';
import type {Panel} from '../panel.js';

export interface Drawer {
  label: string;
  place: 'side' | 'bottom';
  make(): Panel;
}

/** Panels that open on demand: one beside the picture and one below it. A closed one does no work. */
export class Drawers {
  readonly side = html('div', 'side', {hidden: ''});
  readonly bottom = html('div', 'bottom', {hidden: ''});
  readonly #open = new Map<Drawer['place'], {tab: HTMLElement; panel: Panel}>();

  /** The buttons that open these. */
  tabsFor(drawers: readonly Drawer[]): HTMLElement {
    const tabs = html('div', 'tabs', {role: 'group', 'aria-label': 'Panels'});
    for (const drawer of drawers) {
      const tab = html('button', '', {type: 'button', 'aria-expanded': 'false'}, drawer.label);
      tab.addEventListener('click', () => this.#toggle(drawer, tab));
      tabs.append(tab);
    }
    return tabs;
  }

  show(): void {
    for (const {panel} of this.#open.values()) panel.show();
  }

  dispose(): void {
    for (const place of this.#open.keys()) this.#close(place);
  }

  #close(place: Drawer['place']): void {
    const open = this.#open.get(place);
    open?.panel.dispose?.();
    open?.tab.setAttribute('aria-expanded', 'false');
    this.#open.delete(place);
    this[place].hidden = true;
    this[place].replaceChildren();
  }

  #toggle({place, make}: Drawer, tab: HTMLElement): void {
    const wasOpen = this.#open.get(place)?.tab === tab;
    this.#close(place);
    if (wasOpen) return;
    const panel = make();
    this.#open.set(place, {tab, panel});
    tab.ariaExpanded = 'true';
    this[place].hidden = false;
    this[place].append(panel.element);
    panel.show();
  }
}
