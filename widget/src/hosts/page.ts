// The script of a page made by `to_html`.
import type {Scales} from '../../../src/scales/scale.js';
import {fromBase64} from './base64.js';
import {loadPortable} from './modules.js';

/** Bytes are in base64, and options are under their names in Python. */
interface Stored {
  version: 1;
  layers: {options: object; scales?: Scales; arrow: string; degrees?: string}[];
}

const stored = <Value>(id: string): Value => JSON.parse(document.getElementById(id)?.textContent ?? '');

async function open(): Promise<HTMLElement> {
  const {version, layers} = stored<Stored>('wheredeck-data');
  if (version !== 1) throw new Error(`its data is in version ${version} of the format, and its code reads version 1.`);
  const files = stored<Record<string, string>>('wheredeck-code');
  const {explore, layer, optionsFromPython, storedSource} = await loadPortable(async name => fromBase64(files[name]));
  return explore(
    layers.map(({arrow, degrees, options, scales}) => ({
      ...layer(storedSource(fromBase64(arrow), degrees ? fromBase64(degrees) : undefined), optionsFromPython(options)),
      scales
    }))
  );
}

open()
  .catch(error => `This page cannot be shown: ${error.message}`)
  .then(content => document.querySelector('main')?.replaceChildren(content));
