import type {Shelf} from '../data/column-loader.js';
import type {Options} from '../spec/options.js';
import type {Live} from '../store/layer-store.js';

/** All that a panel sees of its explorer. */
export interface Workspace {
  /** The layer that is being edited. */
  readonly live: Live;
  readonly shelf: Shelf;
  /** The clause in force. It is empty if the predicate holds code. */
  readonly text: string;
  /** The predicate holds code, so the user cannot change it. */
  readonly readOnly: boolean;
  /** A change by the user. Resolves when it is drawn, or its error is shown. */
  edit(changes: Options): Promise<void>;
  /** The same, but the error is the caller's to show. */
  attempt(changes: Options): Promise<Error | undefined>;
  /** A gesture's change to the clause, with any parameters that it brings. */
  rewrite(change: (clause: string) => string, params?: Options['params']): Promise<void>;
}

export interface Panel {
  readonly element: HTMLElement;
  /** Called, while it is open, whenever anything may have changed. */
  show(): void;
  dispose?(): void;
}
