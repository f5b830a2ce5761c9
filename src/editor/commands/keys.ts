import { useView } from '../store/view.ts';
import { holdsSteps, pasteSteps, takeSelection } from './clipboard.ts';
import { type Command, isEnabled, keyOf } from './command.ts';
import { focusCanvas } from './focus.ts';
import { COMMANDS } from './registry.ts';

const inside = (event: Event, selector: string): boolean =>
  event.target instanceof Element && event.target.closest(selector) !== null;

/** Whether the latest click or focus was on the canvas. */
let wasOnCanvas = true;

/** The focus falls to the page when its control vanishes. What is typed next was not meant for the canvas. */
const isAstray = (): boolean => !wasOnCanvas && document.activeElement === document.body;
const isTyping = (event: Event): boolean =>
  isAstray() || inside(event, 'input:not([type=checkbox]), textarea, select, [contenteditable], [data-step-form]');
const isCovered = (): boolean => document.querySelector('[role=dialog], [role=alertdialog], [role=menu]') !== null;
const isOnCanvas = (event: Event): boolean =>
  (wasOnCanvas && event.target === document.body) || inside(event, '[data-canvas]');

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

function notePlace(event: Event): void {
  wasOnCanvas = inside(event, '[data-canvas]');
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || !event.key || isCovered()) return;
  const key = keyOf(event);
  if (key === 'escape' && !isOnCanvas(event)) {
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
  wasOnCanvas = true;
  for (const type of ['pointerdown', 'focusin']) window.addEventListener(type, notePlace, { signal, capture: true });
  window.addEventListener('keydown', onKeyDown, { signal });
  for (const type of ['input', 'focusin']) window.addEventListener(type, noteTyping, { signal });
  for (const type of ['copy', 'cut', 'paste'] as const)
    window.addEventListener(type, onClipboard, { signal, capture: true });
  return () => listening.abort();
}
