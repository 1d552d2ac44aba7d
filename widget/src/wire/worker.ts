import {decodeHere} from './chunks.js';
import {toPlain} from './transfer.js';

addEventListener('message', async ({data: bytes, ports: [reply]}: MessageEvent<Uint8Array>) => {
  try {
    const moved = new Set<ArrayBuffer>();
    const arrays = (await decodeHere(bytes)).map(array => toPlain(array, moved));
    reply.postMessage({arrays}, [...moved]);
  } catch (error) {
    reply.postMessage({error: (error as Error).message});
  }
});
postMessage('ready');
