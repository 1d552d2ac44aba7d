import {computed, signal} from '@preact/signals-core';
import {searchValues} from '../../data/value-search.js';
import {complete} from '../../dialect/complete.js';
import {html, setText} from '../../dom/elements.js';
import type {Diagnostic} from '../../predicate/diagnostics.js';
import {col} from '../../predicate/expr.js';
import {watch} from '../../signals/waiting.js';
import {subjectOf} from '../../spec/channels.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import type {Editor, EditorHost} from './editor.js';

/** How long completion waits for a column's categories if it has anything else to offer. */
const VALUES_MS = 1500;
const MAX_VALUES = 100;
const READ_ONLY = 'This predicate holds code, so it can be changed only from code.';

/** The box that the clause is typed in, and under it what is wrong with it. */
export class ClauseBox implements EditorHost {
  readonly #box = html('div', 'editor');
  readonly #error = html('div', 'error', {role: 'alert'});
  readonly #hint = html('div', 'hint');
  readonly element = html('div', 'where', {}, html('span', 'keyword', {}, 'WHERE'), this.#box);
  readonly messages = html('div', 'messages', {}, this.#error, this.#hint);
  /** CodeMirror, once its code has loaded. Until then the box shows plain text. */
  readonly #editor = signal<Editor | undefined>(undefined);
  /** Those that Up and Down go through. */
  readonly #clauses: string[] = [];
  #isRequested = false;

  constructor(private readonly edits: LayerEditor) {
    const {store, draft, typo, problem, readOnly, hasFocus} = edits;
    const {lifetime} = edits.view;
    this.element.addEventListener('click', () => hasFocus.peek() || this.#editor.peek()?.focus());
    this.element.addEventListener('pointerenter', () => this.#loadEditor());
    watch(lifetime, () => edits.isPastFirstPicture.value && this.#loadEditor());
    watch(lifetime, () => {
      const editor = this.#editor.value;
      if (editor) editor.setText(draft.value);
      else setText(this.#box, draft.value);
    });
    watch(lifetime, () => {
      this.#box.title = readOnly.value ? READ_ONLY : '';
      // The mistake's span is in the latest text, which may not have reached the editor yet.
      this.#editor.value?.setText(draft.peek());
      this.#editor.value?.show(typo.value, readOnly.value);
    });
    const hints = computed(() => (typo.value ? '' : store.layer.clause.hints.map(({message}) => message).join(' ')));
    watch(lifetime, () => setText(this.#hint, hints.value));
    watch(lifetime, () => {
      if (!typo.value) return setText(this.#error, problem.value ?? '');
      const note = html('span', 'note', {}, 'Showing the last valid clause.');
      this.#error.replaceChildren(typo.value.message ?? '', ...this.#fix(typo.value), note);
    });
    lifetime.addEventListener('abort', () => this.#editor.peek()?.dispose());
  }

  onEdit(text: string, isKeystroke: boolean): void {
    this.edits.type(text, isKeystroke);
  }

  onUndo(isRedo: boolean): void {
    if (isRedo) this.edits.history.redo();
    else this.edits.history.undo();
  }

  onFocus(hasFocus: boolean): void {
    this.edits.hasFocus.value = hasFocus;
    if (!hasFocus) this.onCommit();
  }

  onCommit(): void {
    if (!this.edits.typo.peek()) this.#remember();
  }

  /** Unfinished text is remembered too, so that Down comes back to it. */
  recall(direction: number): string | undefined {
    const at = this.#clauses.indexOf(this.edits.draft.peek());
    const recalled = this.#clauses[(at < 0 ? this.#clauses.length : at) + direction];
    if (recalled !== undefined) this.#remember();
    return recalled;
  }

  async complete(text: string, position: number, abort: AbortSignal): Promise<ReturnType<typeof complete>> {
    const {provider, layer} = this.edits.store;
    const {fields} = provider.source;
    const context = {fields, params: Object.keys({...layer.params, ...this.edits.view.layerParams(this.edits.index)})};
    let finding: Promise<unknown[]> | undefined;
    const valuesOf = (name: string, typed: string): string[] => {
      finding = searchValues(provider.summaries, subjectOf(col(name), fields), typed, abort).catch(() => []);
      return [];
    };
    const plain = complete(text, position, {...context, valuesOf});
    if (!finding) return plain;
    const giveUp = new Promise<[]>(resolve => plain.options.length > 0 && setTimeout(resolve, VALUES_MS, []));
    const values = await Promise.race([finding, giveUp]);
    return complete(text, position, {...context, valuesOf: () => values.slice(0, MAX_VALUES) as string[]});
  }

  #remember(): void {
    const text = this.edits.draft.peek();
    if (text.trim() && !this.#clauses.includes(text)) this.#clauses.push(text);
  }

  #loadEditor(): void {
    if (this.#isRequested) return;
    this.#isRequested = true;
    import('./editor.js')
      .then(({Editor}) => {
        if (this.edits.view.lifetime.aborted) return;
        this.#box.replaceChildren();
        this.#editor.value = new Editor(this.#box, this.edits.draft.peek(), this);
      })
      // The picture is worth showing without it.
      .catch(reportError);
  }

  #fix({span, suggestion}: Partial<Diagnostic>): HTMLElement[] {
    if (!span || suggestion === undefined) return [];
    const mend = html('button', '', {type: 'button'}, `Use ${suggestion}`);
    mend.addEventListener('click', () => this.#editor.peek()?.replace(span, suggestion));
    return [mend];
  }
}
