// A large parameter is not widget state. The kernel holds it, and its digest stands for it in every message.
import {fetchIntact} from './chunks.js';
import type {Wire} from './wire.js';

const standIns = new WeakMap<object, {held: string}>();

/** JSON in which each value that the kernel holds is its digest. */
export const sentJson = (value: unknown): string => JSON.stringify(value, (_, each) => standIns.get(each) ?? each);

const digestOf = (value: unknown): string | undefined => (value as {held?: string} | null)?.held;

export class HeldParams {
  readonly #pulls = new Map<string, {arrival: Promise<void>; value?: object}>();

  /** `sent` gives the parameters as the state has them now, and `others` any other stand-ins that it has. */
  constructor(
    private readonly wire: Wire,
    private readonly sent: () => object,
    private readonly others: () => unknown[] = () => []
  ) {}

  /** Pulls what is missing. Settles when one has arrived, and is undefined if all have. */
  pending(): Promise<void> | undefined {
    const wanted = this.#wanted();
    for (const digest of this.#pulls.keys()) if (!wanted.includes(digest)) this.#pulls.delete(digest);
    for (const digest of wanted) if (!this.#pulls.has(digest)) this.#pulls.set(digest, {arrival: this.#pull(digest)});
    return [...this.#pulls.values()].find(({value}) => !value)?.arrival;
  }

  /** To be read when nothing is pending. */
  get params(): object {
    return Object.fromEntries(Object.entries(this.sent()).map(([name, value]) => [name, this.inFull(value)]));
  }

  inFull(value: unknown): unknown {
    return this.#pulls.get(digestOf(value) ?? '')?.value ?? value;
  }

  clear(): void {
    this.#pulls.clear();
  }

  #wanted(): string[] {
    return [...Object.values(this.sent()), ...this.others()].flatMap(value => digestOf(value) ?? []);
  }

  async #pull(digest: string): Promise<void> {
    try {
      const {bytes} = await fetchIntact(part => this.wire.pull({type: 'param', digest, part}));
      const value = JSON.parse(new TextDecoder().decode(bytes));
      standIns.set(value, {held: digest});
      Object.assign(this.#pulls.get(digest) ?? {}, {value});
    } catch (error) {
      this.#pulls.delete(digest);
      if (this.#wanted().includes(digest)) throw error;
    }
  }
}
