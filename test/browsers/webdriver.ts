// The few W3C WebDriver commands that the tests need. Playwright drives only its own builds of these browsers.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {createServer} from 'node:net';
import {vi} from 'vitest';

const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';
export const END_KEY = '\uE010';

export const BROWSERS = {
  Firefox: {
    driver: process.env.GECKODRIVER ?? 'geckodriver',
    capabilities: {
      'moz:firefoxOptions': {
        ...(process.env.FIREFOX && {binary: process.env.FIREFOX}),
        // Firefox blocks WebGL on a software renderer. With no DNS, it contacts no other host.
        prefs: {'webgl.force-enabled': true, 'network.dns.disabled': true}
      }
    }
  },
  WebKit: {driver: 'WebKitWebDriver', capabilities: {}}
};

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const {port} = server.address();
  await new Promise(resolve => server.close(resolve));
  return port;
}

export async function launch(name: keyof typeof BROWSERS) {
  const {driver, capabilities} = BROWSERS[name];
  const port = await freePort();
  const child = spawn(driver, [`--port=${port}`], {stdio: 'ignore'});
  await once(child, 'spawn').catch(cause => {
    throw new Error(`${driver} could not be started. docs/browsers.md says what to install.`, {cause});
  });

  async function request(method: string, path: string, body?: object) {
    const headers = {'content-type': 'application/json'};
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body)
    });
    const {value} = await response.json();
    if (!response.ok) throw new Error(`${name}: ${value.error}: ${value.message}`);
    return value;
  }

  const {sessionId} = await vi
    .waitFor(() => request('GET', '/status'), {timeout: 30_000})
    .then(() => {
      const timeouts = {script: 240_000, implicit: 60_000};
      return request('POST', '/session', {capabilities: {alwaysMatch: {...capabilities, timeouts}}});
    })
    .catch(error => {
      child.kill();
      throw error;
    });
  const send = (method: string, path: string, body?: object) => request(method, `/session/${sessionId}${path}`, body);
  /** Waits for the element. */
  const find = (selector: string) => send('POST', '/element', {using: 'css selector', value: selector});
  const onElement = async (selector: string, command: string, body = {}) =>
    send('POST', `/element/${(await find(selector))[ELEMENT]}/${command}`, body);
  await send('POST', '/window/rect', {width: 1100, height: 900});

  return {
    find,
    goto: (url: string) => send('POST', '/url', {url}),
    click: (selector: string) => onElement(selector, 'click'),
    type: (selector: string, text: string) => onElement(selector, 'value', {text}),
    screenshot: async () => Buffer.from(await send('GET', '/screenshot'), 'base64'),
    /** Runs a function in the page, and waits for its result. */
    async evaluate(work: (...args) => unknown, ...args: unknown[]) {
      const script = `const done = [].pop.call(arguments);
        (async () => (${work})(...arguments))().then(value => done({value}), error => done({failure: String(error)}));`;
      const {value, failure} = await send('POST', '/execute/async', {script, args});
      if (failure) throw new Error(`${name}: ${failure}`);
      return value;
    },
    /** Each step is 'down', 'up', or a place in the window to move to. */
    mouse(...steps: ('down' | 'up' | number[])[]) {
      const actions = steps.map(step =>
        typeof step === 'string'
          ? {type: step === 'down' ? 'pointerDown' : 'pointerUp', button: 0}
          : {type: 'pointerMove', x: Math.round(step[0]), y: Math.round(step[1]), duration: 50}
      );
      return send('POST', '/actions', {actions: [{type: 'pointer', id: 'mouse', actions}]});
    },
    async close() {
      await send('DELETE', '').finally(() => child.kill());
    }
  };
}
