import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';

const inRoot = path => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A module of `test/support`. Node 20 runs no TypeScript, so it is built first. */
export async function fromTests(name) {
  const outfile = inRoot(`node_modules/.cache/${name}.mjs`);
  await build({
    entryPoints: [inRoot(`test/support/${name}.ts`)],
    outfile,
    bundle: true,
    format: 'esm',
    packages: 'external'
  });
  return import(outfile);
}
