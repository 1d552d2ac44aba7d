/** `node bench/run.js [part…]` runs the parts, each in a process of its own, and prints one table. */
import {fork, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {readdirSync} from 'node:fs';
import {cpus} from 'node:os';
import {onPath} from '../scripts/chromium.js';
import {rendererName} from './support/browser.js';

const PARTS = readdirSync(new URL('.', import.meta.url))
  .filter(file => /^[a-z]+\.js$/.test(file) && file !== 'run.js')
  .map(file => file.slice(0, -3));

const figure = (value, unit) =>
  value === undefined ? '' : `${Number(value.toPrecision(3)).toLocaleString('en-US')} ${unit}`;

function line({work, ours, peer, peerName = '', unit, target, note = ''}) {
  const ratio = peer === undefined ? undefined : peer / ours;
  const verdict = target === undefined ? '' : `${target}x ${ratio >= target ? 'met' : 'SHORT'}`;
  return `| ${[work, figure(ours, unit), peerName, figure(peer, unit), ratio ? `${ratio.toFixed(1)}x` : '', verdict, note].join(' | ')} |`;
}

if (process.send) {
  const {default: run} = await import(`./${process.argv[2]}.js`);
  process.send(await run(), () => process.exit());
} else if (!process.env.WHEREDECK_RENDERER && onPath('xvfb-run')) {
  const env = {...process.env, WHEREDECK_RENDERER: 'llvmpipe'};
  const display = ['-a', '-s', '-screen 0 1600x1200x24'];
  process.exitCode = spawnSync('xvfb-run', [...display, ...process.argv], {env, stdio: 'inherit'}).status;
} else {
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
  const unknown = chosen.find(part => !PARTS.includes(part));
  if (unknown) throw new Error(`There is no benchmark called ${unknown}. Choose from: ${PARTS.join(', ')}.`);
  const lines = [];
  for (const part of chosen) {
    console.error(`Running ${part}…`);
    const child = fork(new URL(import.meta.url), [part], {execArgv: ['--expose-gc', '--max-old-space-size=6000']}).on(
      'message',
      rows => lines.push(...rows.map(line))
    );
    const [code] = await once(child, 'close');
    if (code !== 0) process.exitCode = 1;
  }
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}, ${await rendererName()}\n`);
  console.log(
    ['| Work | wheredeck | Peer | Peer’s | Ratio | Target | Note |', `|${' --- |'.repeat(7)}`, ...lines].join('\n')
  );
}
