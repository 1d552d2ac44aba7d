import {readdirSync, readFileSync} from 'node:fs';
import {posix} from 'node:path';
import {expect, test} from 'vitest';

/** Each folder of src, and what the architecture page says that it imports. */
const STATED = new Map(
  [...readFileSync('docs/architecture.md', 'utf8').matchAll(/^\| `src\/(\w+)` *\|.*\|(.*)\|$/gm)].map(
    ([, folder, imports]) => [
      folder,
      imports
        .split(',')
        .map(name => name.trim())
        .filter(Boolean)
    ]
  )
);

const allowedIn = folder => [folder, ...(STATED.get(folder) ?? []).flatMap(allowedIn)];

test('the architecture page lists every folder', () => {
  const folders = readdirSync('src', {withFileTypes: true}).filter(entry => entry.isDirectory());
  expect([...STATED.keys()].sort()).toEqual(folders.map(({name}) => name).sort());
});

test.each([...STATED.keys()])('src/%s imports only what the architecture page allows', folder => {
  const allowed = new Set(allowedIn(folder));
  const files = readdirSync(`src/${folder}`, {recursive: true}).filter(file => /\.tsx?$/.test(file));
  const strays = files.flatMap(file => {
    const path = `src/${folder}/${file.replaceAll('\\', '/')}`;
    return [...readFileSync(path, 'utf8').matchAll(/(?:from |import |import\()'([^']+)'/g)].flatMap(([, target]) => {
      const isGpuLibrary = /^@(deck|luma)\.gl/.test(target);
      const needs = target.startsWith('.')
        ? posix.join(posix.dirname(path), target).split('/')[1]
        : isGpuLibrary
          ? 'gpu'
          : folder;
      return allowed.has(needs) ? [] : `${path} imports ${target}`;
    });
  });
  expect(strays).toEqual([]);
});
