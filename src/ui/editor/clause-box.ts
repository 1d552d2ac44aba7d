import {type Category, categoriesOf} from '../../data/summary.js';
import {complete} from '../../dialect/complete.js';
import {html, setText} from '../../dom/elements.js';
import type {Diagnostic} from '../../predicate/diagnostics.js';
import {col} from '../../predicate/expr.js';
import type {Workspace} from '../panel.js';
import type {Editor, EditorHost} from './editor.js';

/** How long completion waits for a column's categories before it goes on without them. */
const VALUES_MS = 1500;
const MAX_VALUES = 10_000;

async function categoriesFor({live, shelf}: Workspace, name: string): Promise<Category[]> {
  if (live.visiting) return (await live.visiting).categoriesOf({expr: col(name)});
  return categoriesOf((await shelf.table([name])).columns[0]);
}

/** The box that the clause is typed in, and under it what is wrong with it. */
export class Clause implements EditorHost {
  readonly #box = html('div', 'editor');
  readonly #error = html('div', 'error', {role: 'alert'});
  readonly #hint = html('div', 'hint');
  readonly element = html('div', 'where', {}, html('span', 'keyword', {}, 'WHERE'), this.#box);
  readonly messages = html('div', 'messages', {}, this.#error, this.#hint);
  /** What is wrong with the text in the box. */
  typo?: Partial<Diagnostic>;
  readonly #past: string[] = [];
  #editor?: Editor;
  #early = '';
  #shownError?: Partial<Diagnostic> | string;
  #requested = false;
  #disposed = false;

  constructor(
    private readonly space: Workspace,
    readonly onEdit: (text: string) => void
  ) {
    this.element.addEventListener('click', () => this.focused || this.#editor?.focus());
    this.element.addEventListener('pointerenter', () => this.#loadEditor());
  }

  #loadEditor(): void {
    if (this.#requested) return;
    this.#requested = true;
    import('./editor.js')
      .then(({Editor}) => {
        if (this.#disposed) return;
        this.#box.replaceChildren();
        this.#editor = new Editor(this.#box, this.#early, this);
        this.#editor.show(this.typo, this.space.readOnly);
      })
      // The picture is worth showing without it.
      .catch(reportError);
  }

  get text(): string {
    return this.#editor?.text ?? this.#early;
  }

  get focused(): boolean {
    return this.#box.matches(':focus-within');
  }

  /** Replaces whatever has been typed. */
  reset(text: string): void {
    this.typo = undefined;
    this.#early = text;
    if (this.#editor) this.#editor.setText(text);
    else setText(this.#box, text);
  }

  /** `problem` is shown if the text has none of its own. */
  show(problem: string | undefined): void {
    const {readOnly, live} = this.space;
    // The first picture goes ahead of the editor's code, unless it is held up.
    if (!live.busy && (live.shown || live.visit || live.failure || live.source.stalled)) this.#loadEditor();
    setText(this.#hint, this.typo ? '' : live.settings.clause.hints.map(({message}) => message).join(' '));
    this.#box.title = readOnly ? 'This predicate holds code, so it can be changed only from code.' : '';
    this.#editor?.show(this.typo, readOnly);
    const error = this.typo ?? problem;
    if (error === this.#shownError) return;
    this.#shownError = error;
    if (typeof error !== 'object') setText(this.#error, error ?? '');
    else
      this.#error.replaceChildren(
        error.message ?? '',
        ...this.#fix(error),
        html('span', 'note', {}, 'Showing the last valid clause.')
      );
  }

  dispose(): void {
    this.#disposed = true;
    this.#editor?.dispose();
  }

  onCommit(): void {
    const {text} = this;
    if (!this.typo && text.trim() && !this.#past.includes(text)) this.#past.push(text);
  }

  recall(direction: number): string | undefined {
    this.onCommit();
    const at = this.#past.indexOf(this.text);
    return this.#past[(at < 0 ? this.#past.length : at) + direction];
  }

  async complete(text: string, position: number): Promise<ReturnType<typeof complete>> {
    const {source, settings} = this.space.live;
    const context = {fields: source.fields, params: Object.keys(settings.options.params ?? {})};
    let wanted: string | undefined;
    const valuesOf = (name: string): string[] => {
      wanted = name;
      return [];
    };
    const plain = complete(text, position, {...context, valuesOf});
    if (wanted === undefined) return plain;
    const values = await Promise.race([
      categoriesFor(this.space, wanted).catch(() => []),
      new Promise<[]>(resolve => setTimeout(resolve, VALUES_MS, []))
    ]);
    return complete(text, position, {...context, valuesOf: () => values.slice(0, MAX_VALUES) as string[]});
  }

  #fix({span, suggestion}: Partial<Diagnostic>): HTMLElement[] {
    if (!span || suggestion === undefined) return [];
    const mend = html('button', '', {type: 'button'}, `Use ${suggestion}`);
    mend.addEventListener('click', () => this.#editor?.replace(span, suggestion));
    return [mend];
  }
}
