import { useView } from '../store/view.ts';
import { holdsSteps, pasteSteps, takeSelection } from './clipboard.ts';
import { type Command, isEnabled, keyOf } from './command.ts';
import { focusCanvas } from './focus.ts';
import { COMMANDS } from './registry.ts';

const inside = (event: Event, selector: string): boolean =>
  event.target instanceof Element && event.target.closest(selector) !== null;

const FIELDS = 'input:not([type=checkbox]), textarea, select, [contenteditable]';
const POPUPS = '[role=dialog], [role=alertdialog], [role=menu]';

const isTyping = (event: Event): boolean => isAstray() || inside(event, `${FIELDS}, [data-step-form]`);
/** A dialog or the outline counts while it is still loading, or the letters meant for it would run commands. */
const isCovered = (): boolean =>
  useView.getState().dialog !== undefined ||
  document.querySelector(`${POPUPS}, [data-side-panel=outline]:empty`) !== null;
const isOnCanvas = (event: Event): boolean =>
  !isAstray() && (event.target === document.body || inside(event, '[data-canvas]'));

/** Whether the latest click or focus, popups aside, was on the canvas. */
let wasOnCanvas = true;
/** The field of a popup that the user has not yet left, by a key or a click. */
let popupField: Element | undefined;

/** Whether the control in use has vanished, so that the keys which follow were not meant for the canvas. */
function isAstray(): boolean {
  return popupField?.isConnected === false || (!wasOnCanvas && document.activeElement === document.body);
}

function notePlace(event: Event): void {
  const isInPopup = inside(event, POPUPS);
  if (event instanceof KeyboardEvent) {
    if (isInPopup && (event.key === 'Enter' || event.key === 'Escape')) popupField = undefined;
    return;
  }
  if (!isInPopup && !(event.type === 'pointerdown' && isCovered())) wasOnCanvas = inside(event, '[data-canvas]');
  if (isInPopup && inside(event, FIELDS)) popupField = event.target as Element;
  // A popup that vanishes hands the focus back by itself.
  else if (event.type === 'pointerdown' || !inside(event, '[data-canvas]')) popupField = undefined;
}

/** The focused field, once it has typing of its own to undo. */
let typedIn: EventTarget | null = null;

function isInScope({ keyScope }: Command, event: KeyboardEvent): boolean {
  if (keyScope === 'canvas') return isOnCanvas(event);
  if (keyScope === 'untyped') return event.target !== typedIn;
  return keyScope === 'anywhere' || (keyScope === undefined && !isTyping(event));
}

function noteTyping(event: Event): void {
  typedIn = event instanceof InputEvent ? event.target : null;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || !event.key || isCovered()) return;
  const key = keyOf(event);
  if (key === 'escape' && !isOnCanvas(event)) {
    popupField = undefined;
    focusCanvas();
    return;
  }
  const command = Object.values(COMMANDS).find(({ keys }) => keys?.includes(key));
  if (!command || !isInScope(command, event)) return;
  event.preventDefault();
  if (isEnabled(command)) command.run();
}

// Clipboard events need no permission, unlike reading the clipboard on a key.
function onClipboard(event: ClipboardEvent): void {
  if (isTyping(event) || isCovered() || !event.clipboardData) return;
  if (event.type === 'paste') {
    const text = event.clipboardData.getData('text/plain');
    if (!holdsSteps(text)) return;
    void pasteSteps(text);
  } else {
    if (
      useView.getState().selectedNodes.size === 0 ||
      (getSelection()?.toString() && document.activeElement?.matches('[data-canvas]') !== true)
    )
      return;
    event.clipboardData.setData('text/plain', takeSelection(event.type === 'cut' ? 'cut' : 'copy'));
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Runs commands from the keyboard, until the returned function is called. */
export function listenForKeys(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  [wasOnCanvas, popupField] = [true, undefined];
  for (const type of ['pointerdown', 'focusin', 'input', 'keydown'])
    window.addEventListener(type, notePlace, { signal, capture: true });
  window.addEventListener('keydown', onKeyDown, { signal });
  for (const type of ['input', 'focusin']) window.addEventListener(type, noteTyping, { signal });
  for (const type of ['copy', 'cut', 'paste'] as const)
    window.addEventListener(type, onClipboard, { signal, capture: true });
  return () => listening.abort();
}
