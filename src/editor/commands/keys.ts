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
/** The popup field that the user is typing in. If its popup closes unexpectedly, the user may still be typing. */
let popupField: Element | undefined;

/** Whether the focused control was removed from the page. The keys that follow were not meant for the canvas. */
function hasLostFocus(): boolean {
  const isPopupFieldGone = popupField?.isConnected === false;
  const isPanelControlGone = !wasOnCanvas && document.activeElement === document.body;
  return isPopupFieldGone || isPanelControlGone;
}

/** Keeps `wasOnCanvas` up to date. It ignores events in a popup, to remember where the user was before that opened. */
function trackCanvasUse(event: Event): void {
  // A click outside an open popup is aimed at closing it, so it does not say where the user is working.
  const closesPopup = event.type === 'pointerdown' && isPopupOpen();
  if (closesPopup || isTargetInside(event, POPUPS)) return;
  wasOnCanvas = isTargetInside(event, CANVAS);
}

/** Sets `popupField` when the user enters a field of a popup, and clears it when they leave the field. */
function trackPopupField(event: Event): void {
  if (isTargetInside(event, POPUPS) && isTargetInside(event, FIELDS)) {
    popupField = event.target as Element;
    return;
  }
  // A closing popup moves the focus to the canvas by itself, so there only a click counts as leaving the field.
  const hasLeftField = event.type === 'pointerdown' || !isTargetInside(event, CANVAS);
  if (hasLeftField) popupField = undefined;
}

/** With Enter or Escape, the user closes a popup on purpose, so the next keys are no longer meant for its field. */
function trackClosingKeys(event: KeyboardEvent): void {
  const isClosingKey = event.key === 'Enter' || event.key === 'Escape';
  if (isClosingKey && isTargetInside(event, POPUPS)) popupField = undefined;
}

/** The focused field, once it has typing of its own to undo. */
let editedField: EventTarget | null = null;

/** Typing sets `editedField`, and a move of the focus clears it. */
function trackTyping(event: Event): void {
  editedField = event instanceof InputEvent ? event.target : null;
}

/** Whether the command's key applies where the focus is now. `EditorCommand` explains the scopes. */
function isInScope({ keyScope }: EditorCommand, event: KeyboardEvent): boolean {
  switch (keyScope) {
    case 'anywhere':
      return true;
    case 'canvas':
      return isOnCanvas(event);
    case 'outsideEditedField':
      return event.target !== editedField;
    case 'clipboardEvent':
      // `onClipboard` handles these keys.
      return false;
    case undefined:
      return !isTyping(event);
  }
}

function onKeyDown(event: KeyboardEvent): void {
  // A browser's autofill sends events that have no key.
  const isKeyPress = Boolean(event.key) && !event.isComposing;
  if (!isKeyPress || event.defaultPrevented || isPopupOpen()) return;
  const key = keyOf(event);
  // Outside the canvas, Escape returns the focus to it. On the canvas, Escape is the command that clears the selection.
  if (key === 'escape' && !isOnCanvas(event)) {
    // A field that has been removed would otherwise still block the canvas's keys.
    popupField = undefined;
    focusCanvas();
    return;
  }
  const command = Object.values(COMMANDS).find(({ keys }) => keys?.includes(key));
  if (!command || !isInScope(command, event)) return;
  event.preventDefault();
  if (isEnabled(command)) command.run();
}

/** Whether the user has selected text, such as in a panel, and has not gone back to the canvas since. */
function isTextSelected(): boolean {
  if (document.activeElement?.matches(CANVAS)) return false;
  return Boolean(getSelection()?.toString());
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
    // Selected text is left for the browser to copy.
    if (useView.getState().selectedNodes.size === 0 || isTextSelected()) return;
    event.clipboardData.setData('text/plain', copyOrCutSelection(event.type === 'cut' ? 'cut' : 'copy'));
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Runs commands from the keyboard, until the returned function is called. */
export function listenForKeys(): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  // These belong to the module, so they may still hold what an earlier call's listeners saw.
  wasOnCanvas = true;
  popupField = undefined;
  // With `capture`, a listener gets an event first, so no control can hide it by stopping its propagation.
  for (const type of ['pointerdown', 'focusin', 'input']) {
    window.addEventListener(type, trackCanvasUse, { signal, capture: true });
    window.addEventListener(type, trackPopupField, { signal, capture: true });
  }
  window.addEventListener('keydown', trackClosingKeys, { signal, capture: true });
  // Commands get a key last, so that a control can take it for itself with `preventDefault`.
  window.addEventListener('keydown', onKeyDown, { signal });
  for (const type of ['input', 'focusin']) window.addEventListener(type, trackTyping, { signal });
  for (const type of ['copy', 'cut', 'paste'] as const) {
    window.addEventListener(type, onClipboard, { signal, capture: true });
  }
  return () => listening.abort();
}
