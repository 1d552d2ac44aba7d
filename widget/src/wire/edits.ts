// A page's edits on their way to the kernel. docs/wire.md says how they travel.
import {type Edit, MAX_UPWARD_BYTES, type Reply, type Request, type State} from './protocol.js';
import {LONGEST_WAIT_MS, PATIENCE_MS} from './wire.js';

/** This many edits go ahead at once. Later ones wait for a pause, twice as long each time, or for a gesture. */
const FREE_AHEAD = 4;
const FIRST_PAUSE_MS = 20;
/** A user does one of these between an edit and running a cell, and cannot do them fast enough to flood a kernel. */
const GESTURES = ['pointerdown', 'pointerup', 'keydown', 'keyup', 'beforeinput', 'focusout', 'blur'];

/** One count for the page, so that the edits of different layers can be put in order. */
let lastSerial = 0;

export interface Unconfirmed {
  value: unknown;
  serial: number;
}

/**
 * One edit is in flight, and the kernel's confirmation lets the next go, so a drag cannot outrun the kernel. Edits made
 * meanwhile are also sent ahead, to stand in a busy kernel's queue before any cell that the user then runs.
 */
export class Edits {
  /** By key. They are shown in place of the kernel's state. */
  readonly unconfirmed = new Map<string, Unconfirmed>();
  readonly #client = Math.random().toString(36).slice(2);
  #latest = 0;
  /** The serial of the edit in flight, and of the latest that has been sent in either way. */
  #inFlight?: number;
  #sent = 0;
  #sentAhead = 0;
  #pings = 0;
  /** The first ping that was sent after the edit in flight. */
  #firstPing = 0;
  #pause?: ReturnType<typeof setTimeout>;
  #silence?: ReturnType<typeof setTimeout>;

  /** `send` keeps the order of messages and cells. It gives false if the kernel is gone. */
  constructor(private readonly send: (message: Edit | Request, buffers?: ArrayBuffer[]) => boolean) {}

  add(state: State): void {
    this.#latest = ++lastSerial;
    for (const [key, value] of Object.entries(state)) this.unconfirmed.set(key, {value, serial: this.#latest});
    clearTimeout(this.#pause);
    if (this.#inFlight === undefined) this.#dispatch();
    else if (this.#sentAhead < FREE_AHEAD) this.#sendAhead();
    else this.#pause = setTimeout(() => this.#sendAhead(), FIRST_PAUSE_MS * 2 ** (this.#sentAhead - FREE_AHEAD));
  }

  /** Takes the kernel's list of each page's latest edit. True if that confirms any of ours. */
  confirm(serials: Readonly<Record<string, number>> | undefined): boolean {
    const confirmed = serials?.[this.#client] ?? 0;
    if (this.#inFlight === undefined || confirmed < this.#inFlight) return false;
    for (const [key, {serial}] of this.unconfirmed) if (serial <= confirmed) this.unconfirmed.delete(key);
    this.#stop();
    if (this.unconfirmed.size > 0) this.#dispatch();
    return true;
  }

  /** The kernel answers in order, so a pong shows that the edit before it, or its confirmation, was lost. */
  receive(reply: Reply): void {
    const isOurs = reply?.type === 'pong' && reply.client === this.#client;
    if (isOurs && this.#inFlight !== undefined && reply.serial >= this.#firstPing) this.#dispatch();
  }

  /** Sends what is left, for the last time. */
  close(): void {
    if (this.#inFlight !== undefined && this.#inFlight < this.#latest) this.#post(false);
    this.#stop();
  }

  #dispatch(): void {
    this.#stop();
    this.#inFlight = this.#latest;
    this.#firstPing = this.#pings;
    for (const type of GESTURES) globalThis.addEventListener?.(type, this.#onGesture, true);
    this.#watch(PATIENCE_MS);
    this.#post(false);
  }

  #stop(): void {
    clearTimeout(this.#pause);
    clearTimeout(this.#silence);
    for (const type of GESTURES) globalThis.removeEventListener?.(type, this.#onGesture, true);
    this.#inFlight = undefined;
    this.#sentAhead = 0;
  }

  readonly #onGesture = (event: Event): void => {
    if ((event as KeyboardEvent).repeat) return;
    this.#sendAhead();
    this.#sentAhead = 0;
  };

  #sendAhead(): void {
    if (this.#sent === this.#latest) return;
    this.#sentAhead++;
    this.#post(true);
  }

  /** In a silence only a ping is sent, since an edit may be megabytes. */
  #watch(wait: number): void {
    this.#silence = setTimeout(() => {
      this.#watch(Math.min(wait * 2, LONGEST_WAIT_MS));
      if (!this.send({type: 'ping', client: this.#client, serial: this.#pings++})) this.#stop();
    }, wait);
  }

  /** Each message holds all that is unconfirmed, so it does not matter which earlier ones arrive. */
  #post(ahead: boolean): void {
    this.#sent = this.#latest;
    const each = <Field extends keyof Unconfirmed>(field: Field): Record<string, Unconfirmed[Field]> =>
      Object.fromEntries([...this.unconfirmed].map(([key, edit]) => [key, edit[field]]));
    const header = {type: 'edit', client: this.#client, serials: each('serial'), ahead} as const;
    const state = each('value');
    const json = new TextEncoder().encode(JSON.stringify(state));
    if (json.length <= MAX_UPWARD_BYTES) {
      this.send({...header, state});
      return;
    }
    for (let at = 0; at < json.length; at += MAX_UPWARD_BYTES) {
      this.send({...header, at, size: json.length}, [json.slice(at, at + MAX_UPWARD_BYTES).buffer]);
    }
  }
}
