import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {extname} from 'node:path';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.json': 'application/json',
  '.png': 'image/png',
  '.wasm': 'application/wasm'
};

type Body = string | Uint8Array;

/**
 * A static site on loopback, with the built standalone module at /wheredeck.js. `fallback` answers for other paths.
 * A page's `policy` query parameter is sent as its Content-Security-Policy.
 */
export async function startSite(
  given: Record<string, Body> = {},
  fallback?: (path: string) => Body | undefined | Promise<Body | undefined>
) {
  const files = {'/wheredeck.js': readFileSync('dist/wheredeck.js'), ...given};
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const {pathname, searchParams} = new URL(request.url, 'http://127.0.0.1');
    if (pathname === '/favicon.ico') return response.writeHead(204).end();
    requests.push(pathname);
    const body = files[pathname] ?? (await fallback?.(pathname));
    if (searchParams.has('policy')) response.setHeader('content-security-policy', searchParams.get('policy'));
    response.writeHead(body === undefined ? 404 : 200, {
      'content-type': TYPES[extname(pathname)] ?? 'application/octet-stream'
    });
    response.end(body);
  });
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    files,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    }
  };
}

/** A page that loads one module, and so needs no 'unsafe-inline' in script-src. */
export const pageFor = (script: string): string =>
  `<!doctype html><meta charset="utf-8"><body><script type="module" src="${script}"></script>`;
