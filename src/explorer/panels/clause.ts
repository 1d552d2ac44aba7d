import {format} from '../../dialect/format.js';
import {walk} from '../../functions/bound.js';
import type {Diagnostic} from '../../predicate/diagnostics.js';
import type {Settings} from '../options.js';
import {html, setText} from './dom.js';

const CONTEXT = 40;

/** The box that the clause is typed in, and under it what is wrong with it. */
export class Clause {
  readonly #box = html('textarea', 'clause', {
    role: 'textbox',
    rows: 1,
    'aria-label': 'WHERE clause',
    spellcheck: 'false',
    autocapitalize: 'off',
    autocomplete: 'off',
    autocorrect: 'off',
    placeholder: 'Type a condition to filter the rows'
  });
  readonly #error = html('div', 'error', {role: 'alert'});
  readonly #hint = html('div', 'hint');
  readonly element = html('label', 'where', {}, html('span', 'keyword', {}, 'WHERE'), this.#box);
  readonly messages = html('div', 'messages', {}, this.#error, this.#hint);
  /** What is wrong with the text in the box. */
  typo?: Partial<Diagnostic>;
  #shownError?: Partial<Diagnostic> | string;

  constructor(private readonly onEdit: (text: string) => void) {
    this.#box.addEventListener('input', event => {
      if (!(event as InputEvent).isComposing) this.#edited();
    });
    this.#box.addEventListener('compositionend', () => this.#edited());
    this.#box.addEventListener('keydown', event => {
      // Hosts without Lumino listen for their shortcuts further up.
      event.stopPropagation();
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) event.preventDefault();
    });
  }

  get text(): string {
    return this.#box.value;
  }

  get focused(): boolean {
    return this.#box.matches(':focus');
  }

  /** Replaces whatever has been typed. */
  reset({options: {where}, clause}: Settings): void {
    const text = typeof where === 'string' ? where : where ? format(where) : '';
    if (text !== this.#box.value) this.#box.value = text;
    this.#box.readOnly = [...walk(clause.root)].some(node => node.kind === 'custom');
    this.#box.title = this.#box.readOnly ? 'This predicate holds code, so it can be changed only from code.' : '';
    this.typo = undefined;
    this.#grow();
  }

  /** `problem` is shown if the text has none of its own. */
  show({clause}: Settings, problem: string | undefined): void {
    setText(this.#hint, this.typo ? '' : clause.hints.map(({message}) => message).join(' '));
    this.#box.setAttribute('aria-invalid', String(Boolean(this.typo)));
    const error = this.typo ?? problem;
    if (error === this.#shownError) return;
    this.#shownError = error;
    if (typeof error === 'object') this.#error.replaceChildren(error.message ?? '', ...this.#place(error));
    else setText(this.#error, error ?? '');
  }

  #place({span, suggestion}: Partial<Diagnostic>): HTMLElement[] {
    if (!span) return [];
    const {text} = this;
    const {start, end} = span;
    const before = (start > CONTEXT ? '…' : '') + text.slice(Math.max(0, start - CONTEXT), start);
    const after = text.slice(end, end + CONTEXT) + (text.length > end + CONTEXT ? '…' : '');
    const place = html('code', 'place', {}, before, html('mark', '', {}, text.slice(start, end) || ' '), after);
    if (suggestion === undefined) return [place];
    const mend = html('button', '', {type: 'button'}, `Use ${suggestion}`);
    mend.addEventListener('click', () => {
      this.#box.focus();
      this.#box.setRangeText(suggestion, start, end, 'end');
      this.#edited();
    });
    return [place, mend];
  }

  #edited(): void {
    this.#grow();
    this.onEdit(this.text);
  }

  #grow(): void {
    this.#box.rows = Math.min(6, this.text.split('\n').length);
  }
}
