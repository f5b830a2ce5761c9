import type { LucideIcon } from 'lucide-react';
import type { Point } from '../../workflow/geometry.ts';
import { capitalized } from '../../workflow/values.ts';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';

/** One definition feeds the keys, the menus, the palette and the shortcut sheet. */
export interface EditorCommand {
  title: string;
  icon: LucideIcon;
  /** Such as `mod+shift+z`; `mod` is ⌘ or Ctrl. The first is the one shown. */
  keys?: string[];
  /**
   * Where the key works. By default, it works outside text fields and the step's form.
   * - `anywhere`: in text fields too.
   * - `outsideEditedField`: anywhere except in a field that has been typed in since it got the focus.
   * - `canvas`: only when the focus is in the canvas, or on nothing.
   * - `clipboardEvent`: the browser handles the key, and sends a copy, cut or paste event.
   */
  keyScope?: 'anywhere' | 'outsideEditedField' | 'canvas' | 'clipboardEvent';
  /** It is only a shortcut, and is not listed in the command palette. */
  keyOnly?: boolean;
  /** Every click on its button counts. On other buttons, a double click counts as one. */
  repeats?: boolean;
  /** The static build leaves it out. */
  needsLocalApp?: boolean;
  /** It also works in a read-only workflow. */
  worksReadOnly?: boolean;
  enabled?(): boolean;
  /** `at` is the place on the canvas where a context menu was opened. */
  run(at?: Point): unknown;
}

/** Whether this page has the command at all. */
export function isOffered({ needsLocalApp, worksReadOnly }: EditorCommand): boolean {
  if (needsLocalApp && backend.browser) return false;
  return worksReadOnly || !useDocument.getState().isReadOnly;
}

export const isEnabled = (command: EditorCommand): boolean => isOffered(command) && (command.enabled?.() ?? true);

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const KEY_NAMES: Record<string, string> = {
  mod: IS_APPLE ? '⌘' : 'Ctrl',
  shift: IS_APPLE ? '⇧' : 'Shift',
  arrowleft: '←',
  arrowright: '→',
  arrowup: '↑',
  arrowdown: '↓',
  escape: 'Esc',
};

const nameOfKey = (key: string): string => KEY_NAMES[key] ?? capitalized(key);

/** A command's first key, as it is shown to the user. */
export function shortcutOf({ keys = [] }: Pick<EditorCommand, 'keys'>): string | undefined {
  const [shortcut] = keys;
  if (shortcut === undefined) return undefined;
  // A plus sign at the end is the key itself.
  const parts = shortcut.split(/\+(?=.)/);
  return parts.map(nameOfKey).join(IS_APPLE ? '' : '+');
}

/** An event in the notation of `keys`. Shift is left out where it only served to type a symbol. */
export function keyOf(event: KeyboardEvent): string {
  // On a layout without Latin letters, use the physical key. Its code, such as `KeyZ`, names the Latin letter.
  const isNonLatin = /^\P{ASCII}$/u.test(event.key);
  const key = (isNonLatin ? event.code.replace('Key', '') : event.key).toLowerCase();
  const isNamedKey = key.length > 1;
  const isSymbol = !isNamedKey && !/[a-z]/.test(key);
  const modifiers: string[] = [];
  if (event.metaKey || event.ctrlKey) modifiers.push('mod');
  if (event.altKey) modifiers.push('alt');
  if (event.shiftKey && !isSymbol) modifiers.push('shift');
  return [...modifiers, key].join('+');
}
