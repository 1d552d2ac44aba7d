import {WhereError} from '../predicate/diagnostics.js';

/** An option has a good value, but does not go with the others. */
export class OptionRefused extends WhereError {
  constructor(
    readonly option: string,
    message: string
  ) {
    super('type', message);
  }
}
