/** Large libraries that few clauses need. `wheredeck` brings them with it; the explorer fetches them when asked. */

export class NotLoaded extends Error {}

const underWay = new Set<Promise<void>>();

export class OnDemand<Library> {
  #library?: Library;
  #loading?: Promise<void>;

  constructor(
    private readonly purpose: string,
    private readonly load: () => Promise<Library>
  ) {}

  provide(library: Library): void {
    this.#library = library;
  }

  /** Gives whether it is here. If not, it starts to load. */
  request(): boolean {
    if (this.#library) return true;
    if (this.#loading) return false;
    const loading = this.load()
      .then(library => this.provide(library))
      .finally(() => {
        underWay.delete(loading);
        this.#loading = undefined;
      });
    // A failure is heard by whoever waits, and the next request tries again.
    loading.catch(() => {});
    underWay.add(loading);
    this.#loading = loading;
    return false;
  }

  get(): Library {
    if (this.request()) return this.#library as Library;
    throw new NotLoaded(
      `The code for ${this.purpose} has not loaded yet. Import 'wheredeck' to have it from the start.`
    );
  }
}

/** Settles when all that has been requested has loaded. Undefined if there is nothing to wait for. */
export function librariesLoading(): Promise<unknown> | undefined {
  return underWay.size > 0 ? Promise.all(underWay) : undefined;
}

/**
 * Loads at the first call, and again only after a failure. Code that runs for each frame imports through this,
 * because even the import of a module that has loaded waits for another task, which may be after the frame.
 */
export function once<Loaded>(load: () => Promise<Loaded>): () => Promise<Loaded> {
  let loading: Promise<Loaded> | undefined;
  return () => {
    loading ??= load().catch(error => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}
