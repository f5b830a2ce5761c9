import type { KeyboardEvent } from 'react';

/** Enter in a field presses the form's default button. A field with several lines needs Ctrl+Enter or ⌘+Enter. */
export function submitOnEnter(event: KeyboardEvent<HTMLFormElement>): void {
  const { key, target, shiftKey, ctrlKey, metaKey, nativeEvent } = event;
  if (key !== 'Enter' || shiftKey || nativeEvent.isComposing) return;
  // The browser already submits on Enter in an `input`, so only these two kinds of field need it here.
  const isOneLine = target instanceof Element && target.matches('textarea[rows="1"], select');
  const hasModKey = ctrlKey || metaKey;
  if (!isOneLine && !hasModKey) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
}
