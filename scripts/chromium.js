import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {createRequire} from 'node:module';
import {delimiter, dirname, join} from 'node:path';
import {chromium} from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];

/** What WHEREDECK_RENDERER may name. */
const RENDERERS = {
  // It comes with Chromium, and gives the same pixels on every machine.
  swiftshader: {args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader']},
  // Mesa's software renderer, whose costs are more like a GPU's. It needs a display, such as xvfb-run gives.
  llvmpipe: {args: ['--use-angle=gl'], headless: false, env: {...process.env, LIBGL_ALWAYS_SOFTWARE: '1'}},
  gpu: {args: ['--enable-gpu']}
};
const ALWAYS = ['--ignore-gpu-blocklist', '--disable-quic', '--disable-background-networking', '--disable-sync'];

export function onPath(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map(folder => join(folder, name))
    .find(existsSync);
}

/** The CHROMIUM setting, else a browser on PATH, else Playwright's own, which is installed if need be. */
export function findChromium() {
  const setting = process.env.CHROMIUM;
  if (setting) {
    const path = existsSync(setting) ? setting : onPath(setting);
    if (!path) throw new Error(`CHROMIUM is set to ${setting}, and there is no such program.`);
    return path;
  }
  const found = NAMES.map(onPath).find(Boolean);
  if (found) return found;
  if (!existsSync(chromium.executablePath())) {
    const cli = join(dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');
    spawnSync(process.execPath, [cli, 'install', '--no-shell', 'chromium'], {stdio: 'inherit'});
  }
  if (existsSync(chromium.executablePath())) return chromium.executablePath();
  throw new Error(
    'Chromium is not on PATH, and Playwright could not download it. Install it (on Debian: ' +
      'sudo apt-get install chromium), or set CHROMIUM to the path of Chromium or Chrome.'
  );
}

/** A browser with WebGL2, which is SwiftShader's unless WHEREDECK_RENDERER names another. */
export function launchChromium({args = [], ...options} = {}) {
  const renderer = RENDERERS[process.env.WHEREDECK_RENDERER ?? 'swiftshader'];
  if (!renderer) throw new Error(`WHEREDECK_RENDERER is one of ${Object.keys(RENDERERS).join(', ')}.`);
  const all = [...ALWAYS, ...renderer.args, ...args];
  return chromium.launch({executablePath: findChromium(), ...renderer, args: all, ...options});
}

/** The explorer then works as it does on a GPU, until the page sets `rendererName` to that of a software renderer. */
export function poseAsGpu(page) {
  return page.addInitScript(() => {
    const {getParameter} = WebGL2RenderingContext.prototype;
    const UNMASKED_RENDERER = 0x9246;
    WebGL2RenderingContext.prototype.getParameter = function (name) {
      return name === UNMASKED_RENDERER ? (globalThis.rendererName ?? 'A GPU') : getParameter.call(this, name);
    };
  });
}
