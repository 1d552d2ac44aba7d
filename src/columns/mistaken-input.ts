/** What to do with a file's text, address or bytes, which are not rows yet. */

function forText(text: string): string {
  if (/^\s*[[{]/.test(text)) return 'The data is JSON as text. Pass JSON.parse(text), or await response.json().';
  if (/^(PAR1|ARROW1)/.test(text)) return 'The data is a binary file read as text. Use await response.arrayBuffer().';
  if (/[\n\r]/.test(text))
    return 'The data is text. If it is CSV, parse it first, as with csvParse(text, autoType) from d3-dsv.';
  return 'The data is text. If it names a file, fetch and parse that first, as in await (await fetch(url)).json().';
}

function forBytes(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 64));
  if (start.startsWith('PAR1'))
    return 'The data is Parquet. Make it Arrow first, as with readParquet(bytes).intoIPCStream() from parquet-wasm.';
  // Arrow has a zero among its first eight bytes.
  if (start.length < 8 || start.includes('\0') || start.startsWith('\xff\xff')) return undefined;
  return 'The data is text, not Arrow IPC. Use response.json() for JSON, or parse response.text() for CSV.';
}

/** Throws a TypeError that gives the remedy, if this is a usual mistake. */
export function refuseMistaken(input: unknown): void {
  const advice =
    input instanceof Uint8Array
      ? forBytes(input)
      : typeof input === 'string' || typeof Object(input).href === 'string'
        ? forText(String(input))
        : typeof Object(input).arrayBuffer === 'function'
          ? 'The data is a response or a file that has not been read. Await its json(), or its arrayBuffer() for Arrow.'
          : undefined;
  if (advice) throw new TypeError(advice);
}
