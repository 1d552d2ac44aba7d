import {type Decode, decodeHere} from './chunks.js';
import {readSchema} from './schema.js';
import {fromPlain, type PlainArray} from './transfer.js';

/** Decoding this much takes less time than starting a worker. */
const BRIEF_BYTES = 256 << 10;

let starting: Promise<Worker | undefined> | undefined;

/** Undefined on a page whose policy forbids workers. */
function startWorker(file: string): Promise<Worker | undefined> {
  return new Promise<Worker>((resolve, reject) => {
    const worker = new Worker(new URL(file, import.meta.url));
    worker.onmessage = () => resolve(worker);
    worker.onerror = reject;
  }).catch(() => undefined);
}

/** Set by the build. It is null where no server gives files. */
declare const WORKER_FILE: string | null;

/** Decodes on a worker that all widgets share, so that typing and dragging go on. */
export const decompress: Decode = async bytes => {
  if (bytes.length <= BRIEF_BYTES || !WORKER_FILE) return decodeHere(bytes);
  starting ??= startWorker(WORKER_FILE);
  const worker = await starting;
  if (!worker) return decodeHere(bytes);
  const {port1, port2} = new MessageChannel();
  // The host may share the buffer that a message came in, so the worker is given a copy.
  const own = bytes.slice();
  worker.postMessage(own, [port2, own.buffer]);
  const {data} = await new Promise<MessageEvent<{arrays?: PlainArray[]; error?: string}>>(resolve => {
    port1.onmessage = resolve;
  });
  port1.close();
  if (!data.arrays) throw new Error(data.error);
  const {type} = readSchema(bytes).fields[0];
  return data.arrays.map(array => fromPlain(array, type));
};
