import {type Explorer, explore, layer, type Options, type Source} from '../../../src/explorer/index.js';
import {inScope} from '../../../src/spec/options.js';
import {sentJson} from '../wire/held-params.js';
import type {Channel} from './channel.js';
import type {Remote} from './remote.js';

/** A run is reported once the view has been still for this long. */
const REPORT_MS = 250;

const differs = (a: unknown, b: unknown): boolean => a !== b && sentJson(a) !== sentJson(b);

/** One layer in the kernel, and what this view has taken from it. */
class Link {
  source?: Source;
  /** The options as this view last took or gave them. Passing an unchanged clause would undo typing. */
  synced: Options = {};

  constructor(readonly remote: Remote) {}

  changesTo(options: Options): Options {
    const changed = Object.entries(options).filter(
      ([name, value]) => value !== undefined && differs(value, this.synced[name as keyof Options])
    );
    this.synced = {...this.synced, ...Object.fromEntries(changed)};
    return Object.fromEntries(changed);
  }

  /** What has changed in the kernel since it was last taken. */
  take(): {changes: Options; source?: Source} {
    const source = this.remote.source();
    const isNew = source !== this.source;
    this.source = source;
    const changes = this.changesTo(this.remote.options);
    // Or the page would read its own clock for the new clause.
    if ('where' in changes && this.synced.now) changes.now = this.synced.now;
    return {changes, source: isNew ? source : undefined};
  }
}

/** An explorer in an element, kept in step with its layers in the kernel. It is the same in every host. */
export class Mount {
  explorer?: Explorer;
  readonly #links: Link[];
  readonly #releases: (() => void)[];
  #reporting?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly element: HTMLElement,
    remotes: readonly Remote[]
  ) {
    this.#links = remotes.map(remote => new Link(remote));
    this.#releases = remotes.flatMap((remote, i) => [remote.hold(), remote.channel.subscribe(() => this.#sync(i))]);
    this.#sync(0);
  }

  dispose(): void {
    clearTimeout(this.#reporting);
    this.explorer?.dispose();
    this.explorer = undefined;
    for (const release of this.#releases.splice(0)) release();
    this.element.replaceChildren();
  }

  async #sync(index: number): Promise<void> {
    try {
      for (let pending = this.#pending(); pending; pending = this.#pending()) {
        if (!this.explorer) this.element.textContent = 'Loading…';
        await pending;
        if (this.#releases.length === 0) return;
      }
      if (!this.explorer) return this.#open();
      const {changes, source} = this.#links[index].take();
      this.#share(index, inScope('view', changes));
      const target = this.explorer.layers[index];
      if (source) await target.setData(source, {...changes, selected: this.#links[index].synced.selected});
      else if (Object.keys(changes).length > 0) await target.update(changes);
    } catch (error) {
      // The old picture would pass for the answer to the new state.
      this.explorer?.dispose();
      this.explorer = undefined;
      this.element.textContent = `wheredeck cannot show this: ${(error as Error).message}`;
    }
  }

  #pending(): Promise<void> | undefined {
    return this.#links.map(({remote}) => remote.held.pending()).find(Boolean);
  }

  #open(): void {
    for (const link of this.#links) link.take();
    const explorer = explore(this.#links.map(({source, synced}) => layer(source as Source, synced)));
    explorer.addEventListener('change', event => this.#send(explorer, (event as CustomEvent).detail.layer));
    explorer.addEventListener('camera', () => this.#send(explorer, 0));
    explorer.addEventListener('input', () => {
      clearTimeout(this.#reporting);
      this.#reporting = setTimeout(() => this.#report(explorer), REPORT_MS);
    });
    const [{remote}] = this.#links;
    const print: Channel['onPrint'] = ({id, options}) => remote.sendPicture(id, explorer.toPNG(options));
    remote.channel.onPrint = print;
    // The channel outlives this view, and would keep its rows in memory.
    this.#releases.push(() => {
      if (remote.channel.onPrint === print) remote.channel.onPrint = undefined;
    });
    this.explorer = explorer;
    this.element.replaceChildren(explorer);
  }

  #send(explorer: Explorer, index: number): void {
    const {options} = explorer.layers[index];
    const changes = this.#links.map((link, i) => link.changesTo(i === index ? options : inScope('view', options)));
    // The kernel gives shared options to the other layers itself, so they are sent once.
    for (const [i, {remote}] of this.#links.entries()) {
      if (i === index) remote.edit(changes[i]);
      else remote.follow(changes[i]);
    }
  }

  /** After edits from both sides at once, only the edited layer hears from the kernel which came last. */
  #share(index: number, shared: Options): void {
    for (const link of this.#links) {
      const changes = link === this.#links[index] ? {} : link.changesTo(shared);
      if (Object.keys(changes).length > 0) link.remote.follow(changes);
    }
  }

  #report(explorer: Explorer): void {
    if (explorer !== this.explorer) return;
    // An engine's count may come after the picture.
    if (explorer.state === 'busy') this.#reporting = setTimeout(() => this.#report(explorer), REPORT_MS);
    for (const [i, each] of explorer.layers.entries()) {
      if (each.count !== undefined) this.#links[i].remote.report(each.explain({analyze: true}));
    }
  }
}
