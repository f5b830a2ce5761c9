import { flushSync } from 'react-dom';

/** Adds a row to a list, and selects the text of its first field, ready to be typed over. */
export function addAndSelect(add: () => void, newRow: () => Element | null | undefined): void {
  flushSync(add);
  const field = newRow()?.querySelector('input');
  field?.focus();
  field?.select();
}
