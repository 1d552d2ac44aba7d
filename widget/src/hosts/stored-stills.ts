// Stores each explorer's still, which is its clause and picture as HTML, in the cell output that shows it.

/** The class of every view, and the event by which one offers a `Still`. */
export const [VIEW, STILL] = ['wheredeck-view', 'wheredeck-still'];
/** Marks an output as ours, and holds the version of what is stored. */
export const OURS = 'application/vnd.wheredeck+json';

export interface Still {
  /** One element. */
  html: string;
  /** There is a picture, but it could not be taken. */
  lacksPicture: boolean;
}

type Data = Record<string, unknown>;

export interface Output {
  data: Data;
  setData(change: {data: Data}): void;
}

/** The part of JupyterLab's CodeCell that is used. Other cells have no `outputArea`. */
interface Cell {
  outputArea?: {widgets: readonly {node: HTMLElement}[]};
  model: {
    outputs: {get(index: number): Output};
    sharedModel: {
      getOutputs(): {data?: Data}[];
      updateOutputs(start: number, end: number, outputs: object[], origin: string): void;
    };
  };
}

export interface Notebook {
  node: HTMLElement;
  widgets: readonly Cell[];
}

/** `stored` has an element for each of an output's `count` explorers. A picture gives way only to another. */
function withStill(stored: string, still: Still, place: number, count: number): string {
  const template = document.createElement('template');
  template.innerHTML = stored;
  const olds = template.content.children;
  const isTaken = !(still.lacksPicture && olds[place]?.querySelector('img'));
  const each = (_: unknown, i: number): string =>
    i === place && isTaken ? still.html : (olds[i]?.outerHTML ?? '<div></div>');
  return Array.from({length: count}, each).join('');
}

function store({outputArea, model}: Cell, view: Element, still: Still): void {
  const index = outputArea?.widgets.findIndex(({node}) => node.contains(view)) ?? -1;
  if (!outputArea || index < 0) return;
  const saved = model.sharedModel.getOutputs()[index];
  const html = saved?.data?.['text/html'];
  // Another library's HTML is left alone.
  if (!saved?.data || (html !== undefined && !(OURS in saved.data))) return;
  const views = [...outputArea.widgets[index].node.querySelectorAll(`.${VIEW}`)];
  const stills = withStill([html ?? ''].flat().join(''), still, views.indexOf(view), views.length);
  if (stills === html) return;
  const data = {...saved.data, [OURS]: {version: 1}, 'text/html': stills};
  const output = model.outputs.get(index);
  if (OURS in output.data) output.setData({data});
  // The output of a box has another renderer, which would make its views anew. So only the document is changed.
  else model.sharedModel.updateOutputs(index, index + 1, [{...saved, data}], 'silent-change');
}

export function storeStills(notebook: Notebook): void {
  notebook.node.addEventListener(STILL, event => {
    for (const cell of notebook.widgets) store(cell, event.target as Element, (event as CustomEvent<Still>).detail);
  });
}
