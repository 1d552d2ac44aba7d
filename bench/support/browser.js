import {once} from 'node:events';
import {createServer} from 'node:http';
import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';
import {launchChromium} from '../../scripts/chromium.js';

/**
 * Opens a page that has the exports of `bench/pages/<name>.js`, and gives `use` a way to call them. `serve` gives
 * a path at which the page can fetch some bytes.
 */
export async function withPage(name, use, {webgpu = false, prepare, args = []} = {}) {
  const bundle = await build({
    entryPoints: [fileURLToPath(new URL(`../pages/${name}.js`, import.meta.url))],
    bundle: true,
    write: false,
    globalName: 'bench',
    conditions: webgpu ? [] : ['visgl:webgl-only']
  });
  const files = new Map([
    ['/', '<!doctype html><meta charset="utf-8"><script src="/bench.js"></script><body>'],
    ['/bench.js', bundle.outputFiles[0].contents]
  ]);
  const server = createServer((request, response) => response.end(files.get(request.url))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await launchChromium({args: webgpu ? ['--enable-unsafe-webgpu', ...args] : args});
  try {
    const page = await browser.newPage({viewport: {width: 1100, height: 900}});
    await prepare?.(page);
    await page.goto(`http://127.0.0.1:${server.address().port}`);
    const call = (method, ...args) => page.evaluate(([method, args]) => bench[method](...args), [method, args]);
    const serve = bytes => {
      files.set(`/${files.size}`, bytes);
      return `/${files.size - 1}`;
    };
    return await use({browser, page, call, serve});
  } finally {
    await browser.close();
    server.close();
  }
}

/** What draws in the benchmarks' browser, as WebGL names it. */
export async function rendererName() {
  const browser = await launchChromium();
  const page = await browser.newPage();
  const name = await page.evaluate(() => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
    return gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  });
  await browser.close();
  return name;
}
