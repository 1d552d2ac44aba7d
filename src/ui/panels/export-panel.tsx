import {useSignal} from '@preact/signals';
import type {VNode} from 'preact';
import {useRef} from 'preact/hooks';
import {inSlices} from '../../cpu/work.js';
import {download} from '../../dom/download.js';
import {arrowFile} from '../../export/arrow.js';
import {asPython, asSql} from '../../export/code.js';
import {csvParts} from '../../export/csv.js';
import {geoJsonParts} from '../../export/geojson.js';
import {inScope} from '../../spec/options.js';
import type {PanelProps} from './props.js';

/** Without it, Excel reads UTF-8 as the system's code page. */
const BYTE_ORDER_MARK = '\ufeff';

/** With a mistake in the box, the rows and the code would be those of an earlier clause. */
function refusalOf({typo, store}: PanelProps['editor']): string | undefined {
  if (typo.value) return `Nothing was saved or copied, because the clause has a mistake: ${typo.value.message}`;
  return store.provider.source.hasNoSchema ? 'Nothing was saved or copied, because there is no data yet.' : undefined;
}

/** The ways to take what is on screen elsewhere. */
export function ExportPanel({editor, snapshot}: PanelProps): VNode {
  const {store, view} = editor;
  const note = useSignal('');
  /** The code on show follows the options. `copied` is what it was when it was copied. */
  const shown = useSignal<{write(): string; copied: string} | undefined>(undefined);
  const shownCode = useRef<HTMLPreElement>(null);

  async function copy(write: () => string): Promise<string> {
    const text = write();
    shown.value = {write, copied: text};
    try {
      await navigator.clipboard.writeText(text);
      return 'Copied.';
    } catch {
      requestAnimationFrame(() => shownCode.current && getSelection()?.selectAllChildren(shownCode.current));
      return 'This page may not use the clipboard. Copy the selected text.';
    }
  }

  const rows = () => store.provider.matchingRows(() => store.outcome);
  const actions: Record<string, () => Promise<string>> = {
    'Copy as SQL': () => copy(() => asSql(store.layer, store.result.peek()?.rows)),
    'Copy as Python': () =>
      copy(() => asPython(store.layer, inScope('view', view.optionsOf(editor.index)), store.provider.source.variable)),
    'Save picture as PNG': async () => download(await snapshot(), 'wheredeck.png'),
    async 'Download rows as CSV'() {
      const parts = await inSlices(csvParts(...(await rows())));
      return download(new Blob([BYTE_ORDER_MARK, ...parts], {type: 'text/csv'}), 'rows.csv');
    },
    async 'Download rows as GeoJSON'() {
      const parts = await inSlices(geoJsonParts(...(await rows()), store.layer.position));
      return download(new Blob(parts, {type: 'application/geo+json'}), 'rows.geojson');
    },
    async 'Download rows as Arrow'() {
      const file = arrowFile(...(await rows()));
      return download(file, file.name);
    }
  };

  async function run(act: () => Promise<string>): Promise<void> {
    [shown.value, note.value] = [undefined, refusalOf(editor) ?? 'Working…'];
    if (!refusalOf(editor)) note.value = await act().catch(error => error.message);
  }

  const code = refusalOf(editor) ? undefined : shown.value?.write();

  return (
    <div class="wheredeck-form">
      {Object.entries(actions).map(([label, act]) => (
        <button key={label} type="button" class="wheredeck-action" onClick={() => run(async () => act())}>
          {label}
        </button>
      ))}
      <div class="wheredeck-note" role="status">
        {code === shown.value?.copied ? note : ''}
      </div>
      <pre ref={shownCode} class="wheredeck-code" tabIndex={0} role="group" aria-label="The copied code" hidden={!code}>
        {code}
      </pre>
    </div>
  );
}
