// This is separate from markers.ts, because every export loads that file and should not load the diff library.
import { diffLines } from 'diff';
import { DEFAULT_MARKER_SIZE } from './markers.ts';

/** Past this many changed lines the two texts are marked whole, since the search takes the square of their number. */
const MAX_CHANGED_LINES = 4000;

/** One text, with markers around each place where the two differ. */
export function markConflicts(ours: string, theirs: string, markerSize = DEFAULT_MARKER_SIZE): string {
  const newline = ours.includes('\r\n') ? '\r\n' : '\n';
  const withNewline = (lines: string): string => (lines === '' || lines.endsWith('\n') ? lines : lines + newline);
  const [opening, middle, closing] = [...'<=>'].map((character) => character.repeat(markerSize));
  const marked = (our: string, their: string): string =>
    [
      `${opening} ours${newline}`,
      withNewline(our),
      `${middle}${newline}`,
      withNewline(their),
      `${closing} theirs${newline}`,
    ].join('');

  const parts = diffLines(ours, theirs, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return marked(ours, theirs);
  let text = '';
  let removed = '';
  let added = '';
  function closeConflict(): void {
    if (removed || added) text += marked(removed, added);
    removed = '';
    added = '';
  }
  for (const part of parts) {
    if (part.removed) {
      removed += part.value;
    } else if (part.added) {
      added += part.value;
    } else {
      closeConflict();
      text += part.value;
    }
  }
  closeConflict();
  return text;
}
