// Runs the view's modules where no server can give them: from the kernel, or from inside an exported page.
import type * as Portable from './portable.js';

/** Set by the build. */
declare const PORTABLE_FILE: string;

/** Gives a module's file, gzipped. */
export type Read = (name: string) => Promise<Uint8Array>;

const STATIC_IMPORT = /(\bfrom|\bimport)"\.\/([\w.-]+\.js)"/g;
const DYNAMIC_IMPORT = /\bimport\("\.\/([\w.-]+\.js)"\)/g;

const BLOB_FORBIDDEN =
  "this page's Content-Security-Policy forbids its code. The script-src directive needs blob: and 'unsafe-eval'.";

const moduleUrl = (code: string): string => URL.createObjectURL(new Blob([code], {type: 'text/javascript'}));

class Modules {
  readonly #readers = new Set<Read>();
  /** The files that have been asked for and have not come. */
  readonly #wanted = new Set<(read: Read) => void>();
  readonly #urls = new Map<string, Promise<string>>();

  async load(name: string): Promise<unknown> {
    const url = await this.#url(name);
    return import(url).catch(async cause => {
      // The browser's error does not say why. If an empty module is refused too, the page's policy is the cause.
      if (await import(moduleUrl('')).catch(() => undefined)) throw cause;
      throw new Error(BLOB_FORBIDDEN, {cause});
    });
  }

  /** An earlier reader may have lost its kernel, so the latest is the one to ask. */
  add(read: Read): void {
    this.#readers.add(read);
    for (const ask of this.#wanted) ask(read);
  }

  remove(read: Read): void {
    this.#readers.delete(read);
    const latest = [...this.#readers].at(-1);
    if (latest) this.add(latest);
  }

  #read(name: string): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const ask = (read: Read): void => {
        read(name)
          .then(resolve, reject)
          .then(() => this.#wanted.delete(ask));
      };
      this.#wanted.add(ask);
      const latest = [...this.#readers].at(-1);
      if (latest) ask(latest);
    });
  }

  #url(name: string): Promise<string> {
    const url = this.#urls.get(name) ?? this.#link(name);
    this.#urls.set(name, url);
    url.catch(() => this.#urls.delete(name));
    return url;
  }

  /** A blob has no folder, so its imports are rewritten. */
  async #link(name: string): Promise<string> {
    const bytes = (await this.#read(name)) as Uint8Array<ArrayBuffer>;
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
    const imports = [...text.matchAll(STATIC_IMPORT)].map(async ([, , file]) => [file, await this.#url(file)]);
    const urls = Object.fromEntries(await Promise.all(imports));
    const linked = text
      .replace(STATIC_IMPORT, (_, word, file) => `${word}"${urls[file]}"`)
      .replace(DYNAMIC_IMPORT, `globalThis["${PORTABLE_FILE}"].load("$1")`);
    return moduleUrl(linked);
  }
}

/** One set for the page, under a name that differs between builds. */
export function pageModules(): Modules {
  const page = globalThis as unknown as Record<string, Modules>;
  page[PORTABLE_FILE] ??= new Modules();
  return page[PORTABLE_FILE];
}

export function loadPortable(read: Read): Promise<typeof Portable> {
  pageModules().add(read);
  return pageModules().load(PORTABLE_FILE) as Promise<typeof Portable>;
}
