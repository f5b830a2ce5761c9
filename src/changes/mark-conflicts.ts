// Apart from markers.ts, which every export loads and which therefore needs no library.
import { diffLines } from 'diff';

/** One text, with markers around each place where the two differ. */
export function markConflicts(ours: string, theirs: string): string {
  const end = ours.includes('\r\n') ? '\r\n' : '\n';
  let [text, removed, added] = ['', '', ''];
  for (const part of [...diffLines(ours, theirs), { value: '', added: false, removed: false }]) {
    if (part.removed) removed += part.value;
    else if (part.added) added += part.value;
    else {
      if (removed || added) text += `<<<<<<< ours${end}${removed}=======${end}${added}>>>>>>> theirs${end}`;
      [text, removed, added] = [text + part.value, '', ''];
    }
  }
  return text;
}
