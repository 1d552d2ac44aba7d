/** Which keys are the view's and which its host's, and those that work anywhere in the view: undo, redo and Escape. */
import type {History} from '../store/history.js';

/** With Ctrl or Cmd these edit text or move the caret. Enter is here since a host would run the cell again. */
const EDITING_KEY = /^([acvxyz ]|arrow.*|home|end|backspace|delete|insert|enter|control|meta|shift|alt)$/;

/** A letter of another alphabet stands for the Latin one on the same key. */
const keyOf = ({key = '', code}: KeyboardEvent): string =>
  (/^[^ -~]$/.test(key) && code.startsWith('Key') ? code.slice(3) : key).toLowerCase();

/** AltGr, which types characters, arrives as Ctrl and Alt. */
const isCommand = (event: KeyboardEvent): boolean =>
  (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');

const isForHost = (event: KeyboardEvent): boolean =>
  /^f\d+$/.test(keyOf(event)) || (isCommand(event) && !EDITING_KEY.test(keyOf(event)));

const isTextInput = (target: EventTarget | null): boolean =>
  (target as Element).matches('textarea, input:is([type=text], [type=search], [type=number], :not([type]))');

/** JupyterLab looks for this attribute, and in some versions does so before the key has reached the view. */
function guardJupyterShortcuts(root: HTMLElement, lifetime: AbortSignal): void {
  const suppress = (isOn: boolean): void => void root.toggleAttribute('data-lm-suppress-shortcuts', isOn);
  const onKey = (event: KeyboardEvent): void => suppress(!isForHost(event));
  suppress(true);
  root.addEventListener('focusin', () => addEventListener('keydown', onKey, {capture: true, signal: lifetime}));
  root.addEventListener('focusout', () => removeEventListener('keydown', onKey, {capture: true}));
}

/** Keeps the focus in the view when the control that had it has gone, so that the next key can undo. */
export function keepFocus(root: HTMLElement): void {
  if (!root.matches(':focus-within')) root.focus({preventScroll: true});
}

export function addKeys(root: HTMLElement, history: History, lifetime: AbortSignal): void {
  root.tabIndex = -1;
  root.style.outline = 'none';
  guardJupyterShortcuts(root, lifetime);

  // All that follows from one press, such as a drag or a slider's play, is one step. Typing ends its own steps.
  const endStep = (): void => history.endStep();
  const isTyping = ({target}: Event): boolean => isTextInput(target) || (target as HTMLElement).isContentEditable;
  root.addEventListener('pointerdown', endStep, true);
  root.addEventListener('keydown', event => event.repeat || isTyping(event) || endStep(), true);
  // A screen reader clicks with no press.
  root.addEventListener('click', ({detail}) => detail === 0 && endStep(), true);

  root.addEventListener('keydown', event => {
    if (isForHost(event)) return;
    event.stopPropagation();
    if (event.defaultPrevented || event.isComposing) return;
    const [key, target] = [keyOf(event), event.target as HTMLElement];
    if (key === 'escape' && (target === root || target.isContentEditable)) {
      // In a notebook, that is the cell.
      (root.parentElement?.closest<HTMLElement>('[tabindex]') ?? root).focus({preventScroll: true});
    } else if (isCommand(event) && /^[zy]$/.test(key) && !isTextInput(target)) {
      event.preventDefault();
      if (key === 'y' || event.shiftKey) history.redo();
      else history.undo();
      keepFocus(root);
    }
  });
}
