// The script of a page made by `to_html`.
import type {Scales} from '../../../src/scales/scale.js';
import type {Options} from '../../../src/spec/options.js';
import {loadPortable} from './modules.js';

/** Bytes are in base64. */
interface Stored {
  version: 1;
  layers: {options: Options; scales?: Scales; arrow: string; degrees?: string}[];
}

function bytesOf(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const stored = <Value>(id: string): Value => JSON.parse(document.getElementById(id)?.textContent ?? '');

async function open(): Promise<HTMLElement> {
  const {version, layers} = stored<Stored>('wheredeck-data');
  if (version !== 1) throw new Error(`its data is in version ${version} of the format, and its code reads version 1.`);
  const files = stored<Record<string, string>>('wheredeck-code');
  const {explore, layer, storedSource} = await loadPortable(async name => bytesOf(files[name]));
  return explore(
    layers.map(({arrow, degrees, options, scales}) => ({
      ...layer(storedSource(bytesOf(arrow), degrees ? bytesOf(degrees) : undefined), options),
      scales
    }))
  );
}

open()
  .catch(error => `This page cannot be shown: ${error.message}`)
  .then(content => document.querySelector('main')?.replaceChildren(content));
