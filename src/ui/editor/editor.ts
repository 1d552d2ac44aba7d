/** CodeMirror, driven by our lexer. Nothing imports this file statically, so it loads on demand. */
import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeCompletion,
  currentCompletions
} from '@codemirror/autocomplete';
import {insertNewline, standardKeymap} from '@codemirror/commands';
import {Annotation, Compartment, EditorState, Prec, StateEffect, StateField} from '@codemirror/state';
import {Decoration, EditorView, keymap, placeholder, tooltips} from '@codemirror/view';
import type {Completion} from '../../dialect/complete.js';
import {roomAround} from '../../dom/pop-ups.js';
import type {Span} from '../../predicate/diagnostics.js';
import {highlighting} from './highlight.js';

export interface EditorHost {
  onEdit(text: string, isKeystroke: boolean): void;
  /** From the browser's menu. The keys are handled for the whole view. */
  onUndo(isRedo: boolean): void;
  /** The user is done with this text, for now. */
  onCommit(): void;
  onFocus(hasFocus: boolean): void;
  /** An earlier (-1) or later (1) clause. */
  recall(direction: number): string | undefined;
  complete(text: string, position: number, abort: AbortSignal): Promise<{span: Span; options: Completion[]}>;
}

const MAX_OPTIONS = 100;
const fromOutside = Annotation.define<boolean>();
const setFault = StateEffect.define<Span | undefined>();
const FAULT = Decoration.mark({class: 'wheredeck-fault'});

const fault = StateField.define({
  create: () => Decoration.none,
  update(marks, {effects, changes, newDoc}) {
    const effect = effects.find(each => each.is(setFault));
    if (!effect) return marks.map(changes);
    const span: Span | undefined = effect.value;
    const end = Math.min(span?.end ?? 0, newDoc.length);
    // What is missing has no width, so the character before it is marked.
    return span && end > 0 ? Decoration.set(FAULT.range(Math.min(span.start, end - 1), end)) : Decoration.none;
  },
  provide: field => EditorView.decorations.from(field)
});

function completions(host: EditorHost): CompletionSource {
  return async context => {
    const {state, pos, explicit} = context;
    const text = state.doc.toString();
    const outdated = new AbortController();
    context.addEventListener('abort', () => outdated.abort(), {onDocChange: true});
    const {span, options} = await host.complete(text, pos, outdated.signal);
    const typed = text.slice(span.start, span.end);
    const offered = explicit || typed ? options : options.filter(({kind}) => kind === 'value');
    if (!explicit && offered.some(option => option.text.toLowerCase() === typed.toLowerCase())) return null;
    return {
      from: span.start,
      to: span.end,
      filter: false,
      options: offered.slice(0, MAX_OPTIONS).map(({text, kind, detail}) => ({label: text, type: kind, detail}))
    };
  };
}

/** CodeMirror would spend Escape on a list that is still on its way, or empty. Then it is left for the view. */
function dropUnseenCompletion(view: EditorView): boolean {
  if (currentCompletions(view.state).length === 0) closeCompletion(view);
  return false;
}

export class Editor {
  readonly #view: EditorView;
  readonly #mode = new Compartment();
  readonly #attachments: ResizeObserver;

  constructor(parent: HTMLElement, text: string, host: EditorHost) {
    const recall = (direction: number) => (view: EditorView) => {
      const {head} = view.state.selection.main;
      const atEdge = view.moveVertically(view.state.selection.main, direction > 0).head;
      const onLastLine = view.coordsAtPos(atEdge)?.top === view.coordsAtPos(head)?.top;
      const recalled = onLastLine && !view.state.readOnly ? host.recall(direction) : undefined;
      if (recalled !== undefined) this.replace({start: 0, end: view.state.doc.length}, recalled);
      return recalled !== undefined;
    };
    const commit = (): boolean => {
      host.onCommit();
      return true;
    };
    this.#view = new EditorView({
      parent,
      doc: text,
      extensions: [
        highlighting,
        fault,
        // So that offsets here are offsets in the clause, whatever its line ends.
        EditorState.lineSeparator.of('\n'),
        EditorView.lineWrapping,
        placeholder('Type a condition to filter the rows'),
        Prec.highest(keymap.of([{key: 'Escape', run: dropUnseenCompletion}])),
        autocompletion({override: [completions(host)], icons: false}),
        tooltips({tooltipSpace: ({dom}) => roomAround(dom)}),
        keymap.of([
          {key: 'Tab', run: acceptCompletion},
          {key: 'Enter', run: commit, shift: insertNewline},
          {key: 'ArrowUp', run: recall(-1)},
          {key: 'ArrowDown', run: recall(1)},
          ...standardKeymap
        ]),
        EditorView.contentAttributes.of({class: 'wheredeck-clause', 'aria-label': 'WHERE clause', tabindex: '0'}),
        EditorView.domEventHandlers({
          focus: () => host.onFocus(true),
          blur: () => host.onFocus(false),
          beforeinput({inputType}) {
            if (inputType.startsWith('history')) host.onUndo(inputType === 'historyRedo');
            return inputType.startsWith('history');
          }
        }),
        this.#mode.of([]),
        EditorView.updateListener.of(({docChanged, transactions}) => {
          if (!docChanged || transactions.some(each => each.annotation(fromOutside))) return;
          host.onEdit(
            this.text,
            transactions.some(each => each.isUserEvent('input.type') || each.isUserEvent('delete'))
          );
        })
      ]
    });
    // Its styles must follow it into a shadow root or another document.
    this.#attachments = new ResizeObserver(() => {
      if (parent.isConnected) this.#view.setRoot(parent.getRootNode() as Document | ShadowRoot);
    });
    this.#attachments.observe(parent);
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Changes only the part that differs, so a caret elsewhere stays put. */
  setText(text: string): void {
    const old = this.text;
    if (text === old) return;
    const most = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === text[head]) head++;
    while (tail < most - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const {state} = this.#view;
    const changes = state.changes({from: head, to: old.length - tail, insert: text.slice(head, text.length - tail)});
    this.#view.dispatch({changes, selection: state.selection.map(changes, 1), annotations: fromOutside.of(true)});
  }

  /** As if the user had typed it. */
  replace({start, end}: Span, insert: string): void {
    this.#view.dispatch({changes: {from: start, to: end, insert}, selection: {anchor: start + insert.length}});
    this.focus();
  }

  focus(): void {
    this.#view.focus();
  }

  show(error: {span?: Span} | undefined, readOnly: boolean): void {
    const invalid = EditorView.contentAttributes.of({'aria-invalid': String(Boolean(error))});
    this.#view.dispatch({
      effects: [setFault.of(error?.span), this.#mode.reconfigure([invalid, EditorState.readOnly.of(readOnly)])]
    });
  }

  dispose(): void {
    this.#attachments.disconnect();
    this.#view.destroy();
  }
}
