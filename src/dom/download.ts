import {html} from './elements.js';

const KEEP_URL_MS = 60_000;

/** A sandbox blocks a download in silence, and a page can see only the sandboxes of frames with its own origin. */
function downloadsAre(): 'allowed' | 'blocked' | 'unknown' {
  for (let inner: Window = window; inner !== inner.parent; inner = inner.parent) {
    const frame = inner.frameElement as HTMLIFrameElement | null;
    if (!frame) return 'unknown';
    if (frame.hasAttribute('sandbox') && !frame.sandbox.contains('allow-downloads')) return 'blocked';
  }
  // A page that its server has put in a sandbox has no origin.
  return window.origin === 'null' && location.protocol !== 'file:' ? 'unknown' : 'allowed';
}

/** Has the browser save a file, and says what is known of the outcome. */
export function download(blob: Blob, name: string): string {
  const state = downloadsAre();
  if (state === 'blocked') return `${name} cannot be saved: this page is in a sandbox that lacks allow-downloads.`;
  const href = URL.createObjectURL(blob);
  html('a', '', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
  if (state === 'allowed') return `Saved ${name}.`;
  return `The browser was asked for ${name}. If no download began, this page's sandbox does not allow one.`;
}
