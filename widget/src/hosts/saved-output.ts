// Keeps a picture and the clause in a cell's output, and shows them where JupyterLab would say "model not found".

/** The class of a view that has a kernel. */
export const LIVE = 'wheredeck-live';
/** The event by which a view offers HTML to be saved. */
export const STILL = 'wheredeck-still';

/** Marks an output as ours, and holds the version of what is stored. */
const OURS = 'application/vnd.wheredeck+json';
const WIDGET = 'application/vnd.jupyter.widget-view+json';

interface Output {
  data: Record<string, unknown>;
  setData(change: {data: Record<string, unknown>}): void;
}

interface Renderer {
  node: HTMLElement;
  renderModel(output: Output): Promise<void>;
}

export interface Renderers {
  createRenderer(mimeType: string): Renderer;
  addFactory(factory: {safe: boolean; mimeTypes: string[]; createRenderer(): Renderer}, rank: number): void;
}

/** It is the widget manager's own renderer, since the manager looks for those when a kernel connects. */
function rendererWithStill(renderers: Renderers): Renderer {
  const renderer = renderers.createRenderer(WIDGET);
  const {node} = renderer;
  const renderWidget = renderer.renderModel.bind(renderer);
  const idOf = (output?: Output): unknown => (output?.data[WIDGET] as {model_id?: string} | undefined)?.model_id;
  let [shown, shownId]: [Output?, unknown?] = [];
  node.addEventListener(STILL, ({detail, target}: Event & {detail?: string}) => {
    if ((target as Element).parentNode === node) shown?.setData({data: {...shown.data, 'text/html': detail}});
  });
  renderer.renderModel = async output => {
    const isShown = idOf(output) === shownId && node.querySelector(`.${LIVE}`);
    [shown, shownId] = [output, idOf(output)];
    if (isShown) return;
    const still = renderers.createRenderer('text/html');
    await still.renderModel(output);
    // With no kernel at all, this may never settle.
    const rendering = renderWidget(output);
    node.replaceChildren(still.node);
    await rendering;
    if (!node.querySelector(`.${LIVE}`)) node.replaceChildren(still.node);
  };
  return renderer;
}

export function keepStills(renderers: Renderers): void {
  renderers.addFactory({safe: false, mimeTypes: [OURS], createRenderer: () => rendererWithStill(renderers)}, -20);
}
