import {build} from 'esbuild';
import {expect, test} from 'vitest';

/** The packages that an entry point reaches without a dynamic import. */
async function packagesOf(entry: string): Promise<string> {
  const {metafile} = await build({
    entryPoints: [entry],
    bundle: true,
    packages: 'external',
    write: false,
    metafile: true,
    format: 'esm'
  });
  const reached = new Set([entry]);
  for (const file of reached) {
    for (const {path, kind} of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') reached.add(path);
  }
  return [...reached].filter(path => !path.startsWith('src/')).join();
}

test('wheredeck alone loads no deck.gl, and has its libraries at once', async () => {
  const packages = await packagesOf('src/index.ts');
  expect(packages).not.toMatch(/deck\.gl|luma\.gl/);
  expect(packages).toMatch(/re2js.*jsts|jsts.*re2js/);
});

test('the explorer leaves its large parts until they are wanted', async () => {
  const packages = await packagesOf('src/explorer/entry.ts');
  expect(packages).toMatch(/@deck\.gl\/core/);
  expect(packages).not.toMatch(/re2js|jsts|codemirror|maplibre|world-atlas|@deck\.gl\/layers/);
});
