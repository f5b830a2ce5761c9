import type { LucideIcon } from 'lucide-react';
import type { Point } from '../../workflow/geometry.ts';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';

/** One definition feeds the keys, the menus, the palette and the shortcut sheet. */
export interface EditorCommand {
  title: string;
  icon: LucideIcon;
  /** Such as `mod+shift+z`; `mod` is ⌘ or Ctrl. The first is the one shown. */
  keys?: string[];
  /**
   * Where the key works. By default, outside text fields. `anywhere`: in text fields too. `untyped`: also in a field
   * that has not been typed in since it got the focus. `canvas`: only when no control has the focus. `browser`: the key
   * arrives as a clipboard event.
   */
  keyScope?: 'anywhere' | 'untyped' | 'canvas' | 'browser';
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
export const isOffered = ({ needsLocalApp, worksReadOnly }: EditorCommand): boolean =>
  !(needsLocalApp && backend.browser) && (worksReadOnly || !useDocument.getState().isReadOnly);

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

export function shortcutOf({ keys }: Pick<EditorCommand, 'keys'>): string | undefined {
  const parts = keys?.[0]
    ?.split(/\+(?=.)/)
    .map((part) => KEY_NAMES[part] ?? part.charAt(0).toUpperCase() + part.slice(1));
  return parts?.join(IS_APPLE ? '' : '+');
}

/** An event in the notation of `keys`. Shift is left out where it only served to type a symbol. */
export function keyOf(event: KeyboardEvent): string {
  // On a layout without Latin letters, use the physical key.
  const key = (/^\P{ASCII}$/u.test(event.key) ? event.code.replace('Key', '') : event.key).toLowerCase();
  const shift = event.shiftKey && (key.length > 1 || /[a-z]/.test(key));
  return [(event.metaKey || event.ctrlKey) && 'mod', event.altKey && 'alt', shift && 'shift', key]
    .filter(Boolean)
    .join('+');
}
