import type {AnyPull, ChunkHeader, Reply, Request} from './protocol.js';

export interface Part {
  header: ChunkHeader;
  bytes: Uint8Array;
}

/** The rows that a question found are no longer in the kernel, and must be asked for again. */
export class RowsDropped extends Error {}

interface Pending {
  pull: AnyPull;
  resolve(part: Part): void;
  reject(error: Error): void;
}

/** Silence for this long means that the kernel is busy, or that a message was lost. */
export const PATIENCE_MS = 1500;
export const LONGEST_WAIT_MS = 15_000;

const WAITING = 'waiting for the kernel, which is busy or out of reach';
const GONE = 'the kernel has restarted or stopped, so run the cell again';

/**
 * Requests and replies over a channel that may lose either. The kernel answers in order, so a reply
 * proves that every earlier request still unanswered was lost. In a silence only a ping is sent:
 * asking again for the chunks themselves would make a busy kernel send each of them many times.
 */
export class Wire {
  /** Why nothing is arriving. */
  stalled?: string;
  /** Whether this host has passed on a message that the kernel sent unasked, from another thread. */
  hearsReady = false;
  /** What to call when the question with this id has been answered. */
  readonly onReady = new Map<string, () => void>();
  readonly #client = Math.random().toString(36).slice(2);
  readonly #pending = new Map<number, Pending>();
  #serial = 0;
  #timer?: ReturnType<typeof setTimeout>;

  /** `send` may throw if the kernel is gone. `onStatus` is called when `stalled` changes. */
  constructor(
    private readonly send: (request: Request) => void,
    private readonly onStatus: () => void
  ) {}

  get isGone(): boolean {
    return this.stalled === GONE;
  }

  pull(pull: AnyPull): Promise<Part> {
    return new Promise((resolve, reject) => {
      this.#ask({pull, resolve, reject});
      if (this.#timer === undefined) this.#watch(PATIENCE_MS);
    });
  }

  receive(reply: Reply, buffer: ArrayBufferView = new Uint8Array(0)): void {
    if (reply?.type === 'ready') {
      this.hearsReady = true;
      this.onReady.get(reply.id)?.();
      return;
    }
    if (
      reply?.type === 'print' ||
      reply?.client !== this.#client ||
      !Number.isInteger(reply.serial) ||
      reply.serial >= this.#serial
    )
      return;
    for (const [serial, pending] of [...this.#pending]) {
      if (serial > reply.serial) break;
      this.#pending.delete(serial);
      if (serial === reply.serial && reply.type === 'refused')
        pending.reject(new (reply.dropped ? RowsDropped : Error)(reply.reason));
      else if (serial === reply.serial && reply.type === 'chunk') {
        pending.resolve({header: reply, bytes: new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)});
      } else this.#ask(pending);
    }
    this.#watch(PATIENCE_MS);
    this.#setStatus(undefined);
  }

  /** The host says that the kernel is gone. A reply would prove it wrong. */
  disconnected(): void {
    this.#setStatus(GONE);
  }

  /** Requests that are under way never settle. */
  cancel(): void {
    this.#pending.clear();
    this.#watch(PATIENCE_MS);
    if (this.stalled === WAITING) this.stalled = undefined;
  }

  #ask(pending: Pending): void {
    this.#pending.set(this.#serial, pending);
    this.#post(pending.pull);
  }

  #post(message: AnyPull | {type: 'ping'}): void {
    try {
      this.send({...message, client: this.#client, serial: this.#serial++});
    } catch {
      this.disconnected();
    }
  }

  #watch(wait: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#pending.size === 0) return;
    this.#timer = setTimeout(() => {
      this.#watch(Math.min(wait * 2, LONGEST_WAIT_MS));
      this.#setStatus(this.stalled ?? WAITING);
      this.#post({type: 'ping'});
    }, wait);
  }

  #setStatus(stalled: string | undefined): void {
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    this.onStatus();
  }
}
