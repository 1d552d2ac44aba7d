// Shows an output's stored stills where JupyterLab would say "model not found".
import {OURS, type Output} from './stored-stills.js';

/** The class of a view that has a kernel. */
export const LIVE = 'wheredeck-live';

const WIDGET = 'application/vnd.jupyter.widget-view+json';

interface Renderer {
  node: HTMLElement;
  renderModel(output: Output): Promise<void>;
}

export interface Renderers {
  createRenderer(mimeType: string): Renderer;
  addFactory(factory: {safe: boolean; mimeTypes: string[]; createRenderer(): Renderer}, rank: number): void;
}

/** A box is rendered before the explorers in it, so one may yet prove to have a kernel. */
function coverUntilLive(node: HTMLElement, still: HTMLElement): void {
  const covered = document.createDocumentFragment();
  covered.append(...[...node.childNodes].filter(child => child !== still));
  node.replaceChildren(still);
  new MutationObserver(() => {
    if (covered.querySelector(`.${LIVE}`)) still.replaceWith(covered);
  }).observe(covered, {childList: true, subtree: true});
}

/** It is the widget manager's own renderer, since the manager looks for those when a kernel connects. */
function rendererWithStill(renderers: Renderers): Renderer {
  const renderer = renderers.createRenderer(WIDGET);
  const {node} = renderer;
  const renderWidget = renderer.renderModel.bind(renderer);
  const idOf = (output: Output): unknown => (output.data[WIDGET] as {model_id?: string} | undefined)?.model_id;
  let shownId: unknown;
  renderer.renderModel = async output => {
    const isShown = idOf(output) === shownId && node.querySelector(`.${LIVE}`);
    shownId = idOf(output);
    if (isShown) return;
    const still = renderers.createRenderer('text/html');
    await still.renderModel(output);
    // With no kernel at all, this may never settle.
    const rendering = renderWidget(output);
    node.replaceChildren(still.node);
    await rendering;
    if (!node.querySelector(`.${LIVE}`)) coverUntilLive(node, still.node);
  };
  return renderer;
}

export function showStills(renderers: Renderers): void {
  renderers.addFactory({safe: false, mimeTypes: [OURS], createRenderer: () => rendererWithStill(renderers)}, -20);
}
