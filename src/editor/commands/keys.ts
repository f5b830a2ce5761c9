import { useView } from '../store/view.ts';
import { copyOrCutSelection, holdsSteps, pasteSteps } from './clipboard.ts';
import { type EditorCommand, isEnabled, keyOf } from './command.ts';
import { focusCanvas } from './focus.ts';
import { COMMANDS } from './registry.ts';

const isTargetInside = (event: Event, selector: string): boolean =>
  event.target instanceof Element && event.target.closest(selector) !== null;

const CANVAS = '[data-canvas]';
const FIELDS = 'input:not([type=checkbox]), textarea, select, [contenteditable]';
const POPUPS = '[role=dialog], [role=alertdialog], [role=menu]';

/** Whether a key was meant for a field or a step's form, even one that has just been removed. */
const isTyping = (event: Event): boolean => hasLostFocus() || isTargetInside(event, `${FIELDS}, [data-step-form]`);
/** A dialog or outline that is still loading counts too. Otherwise, letters meant for it would run commands. */
const isPopupOpen = (): boolean =>
  useView.getState().dialog !== undefined ||
  document.querySelector(`${POPUPS}, [data-side-panel=outline]:empty`) !== null;
const isOnCanvas = (event: Event): boolean =>
  !hasLostFocus() && (event.target === document.body || isTargetInside(event, CANVAS));

/** Whether the latest click or focus outside a popup was on the canvas. */
let wasOnCanvas = true;
/** The field of a popup that the user has not yet left, by a key or a click. */
let popupField: Element | undefined;

/** Whether the focused control was removed from the page. The keys that follow were not meant for the canvas. */
function hasLostFocus(): boolean {
  const isPopupFieldGone = popupField?.isConnected === false;
  const isPanelControlGone = !wasOnCanvas && document.activeElement === document.body;
  return isPopupFieldGone || isPanelControlGone;
}

/**
 * Records where the user is working, in `wasOnCanvas` and `popupField`. `hasLostFocus` uses them to tell whether the
 * focus is on the page's body only because the focused control was removed.
 */
function trackFocus(event: Event): void {
  const isInPopup = isTargetInside(event, POPUPS);
  if (event instanceof KeyboardEvent) {
    const closesPopup = isInPopup && (event.key === 'Enter' || event.key === 'Escape');
    if (closesPopup) popupField = undefined;
    return;
  }

  const isClick = event.type === 'pointerdown';
  const isInCanvas = isTargetInside(event, CANVAS);
  // A click outside an open popup is aimed at closing it, so it does not say where the user is working.
  const belongsToPopup = isInPopup || (isClick && isPopupOpen());
  if (!belongsToPopup) wasOnCanvas = isInCanvas;

  // A closing popup moves the focus to the canvas by itself, so that does not count as leaving the field.
  const leavesField = isClick || !isInCanvas;
  if (isInPopup && isTargetInside(event, FIELDS)) popupField = event.target as Element;
  else if (leavesField) popupField = undefined;
}

/** The focused field, once it has typing of its own to undo. */
let editedField: EventTarget | null = null;

/** Whether the command's key applies where the focus is now. `EditorCommand` explains the scopes. */
function isInScope({ keyScope }: EditorCommand, event: KeyboardEvent): boolean {
  if (keyScope === 'canvas') return isOnCanvas(event);
  if (keyScope === 'untyped') return event.target !== editedField;
  if (keyScope === 'anywhere') return true;
  // Copy, cut and paste arrive as clipboard events.
  if (keyScope === 'browser') return false;
  return !isTyping(event);
}

/** Typing sets `editedField`, and a move of the focus clears it. */
function trackTyping(event: Event): void {
  editedField = event instanceof InputEvent ? event.target : null;
}

function onKeyDown(event: KeyboardEvent): void {
  // A browser's autofill sends events that have no key.
  const isKeyPress = Boolean(event.key) && !event.isComposing;
  if (!isKeyPress || event.defaultPrevented || isPopupOpen()) return;
  const key = keyOf(event);
  // Outside the canvas, Escape returns the focus to it. On the canvas, Escape is the command that clears the selection.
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

/**
 * Copies, cuts and pastes steps. It uses clipboard events, which need no permission, unlike reading the clipboard when
 * a key is pressed.
 */
function onClipboard(event: ClipboardEvent): void {
  if (isTyping(event) || isPopupOpen() || !event.clipboardData) return;
  if (event.type === 'paste') {
    const text = event.clipboardData.getData('text/plain');
    if (!holdsSteps(text)) return;
    void pasteSteps(text);
  } else {
    // If the user has selected text, such as in a panel, the browser copies that text in the usual way.
    const hasSelectedText = Boolean(getSelection()?.toString()) && !document.activeElement?.matches(CANVAS);
    if (useView.getState().selectedNodes.size === 0 || hasSelectedText) return;
    event.clipboardData.setData('text/plain', copyOrCutSelection(event.type === 'cut' ? 'cut' : 'copy'));
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Runs commands from the keyboard, until the returned function is called. */
export function listenForKeys(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  wasOnCanvas = true;
  popupField = undefined;
  for (const type of ['pointerdown', 'focusin', 'input', 'keydown']) {
    window.addEventListener(type, trackFocus, { signal, capture: true });
  }
  window.addEventListener('keydown', onKeyDown, { signal });
  for (const type of ['input', 'focusin']) window.addEventListener(type, trackTyping, { signal });
  for (const type of ['copy', 'cut', 'paste'] as const) {
    window.addEventListener(type, onClipboard, { signal, capture: true });
  }
  return () => listening.abort();
}
