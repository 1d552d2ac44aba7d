import type {Table} from '../../columns/table.js';
import {inSlices} from '../../cpu/work.js';
import {readable} from '../../data/source.js';
import {html, setText} from '../../dom/elements.js';
import {arrowFile} from '../../export/arrow.js';
import {asPython, asSql} from '../../export/code.js';
import {csvParts} from '../../export/csv.js';
import type {Selection} from '../../selection/selection.js';
import type {Panel, Workspace} from '../panel.js';

const KEEP_URL_MS = 60_000;
/** Without it, Excel reads UTF-8 as the system's code page. */
const BYTE_ORDER_MARK = '\ufeff';

function save(blob: Blob, download: string): string {
  const href = URL.createObjectURL(blob);
  html('a', '', {href, download}).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
  return `Saved ${download}.`;
}

/** The ways to take what is on screen elsewhere. `snapshot` paints the picture. */
export function takeAwayPanel(space: Workspace, snapshot: () => Promise<Blob>): Panel {
  const note = html('div', 'note', {role: 'status'});
  const code = html('pre', 'code', {tabindex: 0, role: 'group', 'aria-label': 'The copied code', hidden: ''});

  async function copy(text: string): Promise<string> {
    setText(code, text);
    code.hidden = false;
    try {
      await navigator.clipboard.writeText(text);
      return 'Copied.';
    } catch {
      getSelection()?.selectAllChildren(code);
      return 'This page may not use the clipboard. Copy the selected text.';
    }
  }

  /** The rows that matched at the click, whatever is typed while the other columns load. */
  async function rows(): Promise<[Table, Selection]> {
    const {live} = space;
    if (live.visit) {
      const shortfall = live.visit.shortfall(live);
      if (shortfall) throw new Error(shortfall);
      if (!live.visit.include(readable(live.data.fields))) {
        throw new Error('These rows have too many values to fetch. In Python, filtered has them all.');
      }
      const {settings} = live;
      await live.update({});
      if (live.settings.options.where !== settings.options.where || live.visit.shortfall(live)) {
        throw new Error('The rows changed meanwhile. Try again.');
      }
    }
    const {count, shown, source} = live;
    if (count === undefined || !shown) throw new Error('The rows are still loading.');
    const table = await space.shelf.table(readable(source.fields));
    if (table.numRows !== shown.kept.length) throw new Error('Rows were added meanwhile. Try again.');
    return [table, shown.kept];
  }

  const actions: Record<string, () => Promise<string>> = {
    'Copy as SQL': () => copy(asSql(space.live.settings)),
    'Copy as Python': () => copy(asPython(space.live.settings)),
    'Save picture as PNG': async () => save(await snapshot(), 'wheredeck.png'),
    async 'Download rows as CSV'() {
      const parts = await inSlices(csvParts(...(await rows())));
      return save(new Blob([BYTE_ORDER_MARK, ...parts], {type: 'text/csv'}), 'rows.csv');
    },
    async 'Download rows as Arrow'() {
      const file = arrowFile(...(await rows()));
      return save(file, file.name);
    }
  };
  const buttons = Object.entries(actions).map(([label, act]) => {
    const button = html('button', 'action', {type: 'button'}, label);
    button.addEventListener('click', async () => {
      code.hidden = true;
      setText(note, 'Working…');
      try {
        setText(note, await act());
      } catch (error) {
        setText(note, (error as Error).message);
      }
    });
    return button;
  });
  return {element: html('div', 'form', {}, ...buttons, note, code), show() {}};
}
