import {type Signal, signal} from '@preact/signals-core';
import {html} from '../dom/elements.js';
import {watch} from '../signals/waiting.js';
import type {LayerEditor} from '../store/layer-editor.js';
import type {PanelName, PanelProps} from './panels/index.js';

type Place = 'side' | 'bottom';

const PLACES: Record<PanelName, Place> = {
  Columns: 'side',
  Style: 'side',
  Table: 'bottom',
  Plan: 'bottom',
  Export: 'side'
};

/** Panels that open on demand: one beside the picture and one below it. A closed one does no work. */
export class Drawers {
  readonly side = html('div', 'side', {hidden: ''});
  readonly bottom = html('div', 'bottom', {hidden: ''});
  readonly #open: Record<Place, Signal<{name: PanelName; editor: LayerEditor} | undefined>> = {
    side: signal(undefined),
    bottom: signal(undefined)
  };
  /** The panels' code, once it has loaded. */
  readonly #panels = signal<typeof import('./panels/index.js') | undefined>(undefined);
  #isRequested = false;

  constructor(
    private readonly lifetime: AbortSignal,
    snapshot: PanelProps['snapshot']
  ) {
    for (const place of ['side', 'bottom'] as const) {
      watch(lifetime, () => {
        const open = this.#open[place].value;
        this[place].hidden = !open;
        this.#panels.value?.showPanel(this[place], open && {...open, snapshot});
      });
      lifetime.addEventListener('abort', () => this.#panels.peek()?.showPanel(this[place], undefined));
    }
  }

  /** The buttons that open a layer's panels. */
  tabsFor(editor: LayerEditor): HTMLElement {
    // The code is fetched before it is wanted, since a kernel that has to send it may be busy by then.
    watch(this.lifetime, () => editor.isPastFirstPicture.value && this.#load());
    const tabs = (Object.keys(PLACES) as PanelName[]).map(name => {
      const open = this.#open[PLACES[name]];
      const isOpen = (): boolean => open.value?.name === name && open.value.editor === editor;
      const tab = html('button', '', {type: 'button'}, name);
      tab.addEventListener('click', () => {
        this.#load();
        open.value = isOpen() ? undefined : {name, editor};
      });
      watch(this.lifetime, () => {
        tab.ariaExpanded = String(isOpen());
      });
      return tab;
    });
    return html('div', 'tabs', {role: 'group', 'aria-label': 'Panels'}, ...tabs);
  }

  #load(): void {
    if (this.#isRequested) return;
    this.#isRequested = true;
    import('./panels/index.js').then(
      panels => {
        this.#panels.value = panels;
      },
      error => {
        this.#isRequested = false;
        reportError(error);
      }
    );
  }
}
