import type {Texture} from '@luma.gl/core';

interface Entry {
  texture: Texture;
  bytes: number;
  key: WeakRef<object>;
}

/** Textures by the object that each was made from. It keeps no key alive. */
export class TextureCache<Key extends object> {
  readonly #byKey = new WeakMap<Key, Entry>();
  /** Least recently used first. */
  readonly #entries = new Set<Entry>();
  readonly #inUse = new Set<Entry>();
  #bytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly maxEntries: number
  ) {}

  get(key: Key): Texture | undefined {
    const entry = this.#byKey.get(key);
    if (!entry || !this.#entries.delete(entry)) return undefined;
    this.#entries.add(entry);
    this.#inUse.add(entry);
    return entry.texture;
  }

  set(key: Key, texture: Texture, bytes: number): void {
    const entry = {texture, bytes, key: new WeakRef(key)};
    this.#byKey.set(key, entry);
    this.#entries.add(entry);
    this.#inUse.add(entry);
    this.#bytes += bytes;
  }

  /** Frees what is over the bounds. All that was used since the last trim stays, however large. */
  trim(): void {
    for (const entry of this.#entries) {
      if (this.#inUse.has(entry)) break;
      if (this.#bytes <= this.maxBytes && this.#entries.size <= this.maxEntries && entry.key.deref()) continue;
      this.#free(entry);
    }
    this.#inUse.clear();
  }

  clear(): void {
    for (const entry of this.#entries) this.#free(entry);
  }

  #free(entry: Entry): void {
    entry.texture.destroy();
    this.#entries.delete(entry);
    this.#bytes -= entry.bytes;
  }
}
