import {html} from '../../../src/dom/elements.js';
import type {Explorer} from '../../../src/explorer/index.js';

const MAX_SHOWN = 2000;

const cut = (text: string): string => (text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text);

function dataUrl(blob: Blob): Promise<string> {
  return new Promise(resolve => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.readAsDataURL(blob);
  });
}

/** What an explorer shows, as HTML with no script and no rows. A view that is not laid out gives no picture. */
export async function stillOf(explorer: Explorer): Promise<string> {
  const width = explorer.clientWidth;
  const png = width > 0 ? await explorer.toPNG().catch(() => undefined) : undefined;
  const captions = explorer.layers.flatMap(({where, params, count}) => {
    const used = Object.entries(params).filter(([name]) =>
      new RegExp(`[$:]${name.replace(/\W/g, '.')}\\b`).test(`${where}`)
    );
    const lines = [`WHERE ${where || 'TRUE'}`, ...used.map(([name, value]) => `$${name} = ${JSON.stringify(value)}`)];
    return html('pre', '', {}, [...lines.map(cut), `${count?.toLocaleString('en-US')} rows`].join('\n'));
  });
  const picture = png ? [html('img', '', {src: await dataUrl(png), width, alt: 'The matching rows'})] : [];
  return html('div', '', {}, ...captions, ...picture, html('p', '', {}, 'Run the cell to explore.')).outerHTML;
}
