// This is separate from markers.ts, because every export loads that file and should not load the diff library.
import { diffLines } from 'diff';
import { DEFAULT_MARKER_SIZE } from './markers.ts';

/** Past this many changed lines the two texts are marked whole, since the search takes the square of their number. */
const MAX_CHANGED_LINES = 4000;

/** One text, with markers around each place where the two differ. */
export function markConflicts(ours: string, theirs: string, markerSize = DEFAULT_MARKER_SIZE): string {
  const newline = ours.includes('\r\n') ? '\r\n' : '\n';
  const withNewline = (lines: string): string => (lines === '' || lines.endsWith('\n') ? lines : lines + newline);
  const marked = (ourLines: string, theirLines: string): string =>
    [
      `${'<'.repeat(markerSize)} ours${newline}`,
      withNewline(ourLines),
      `${'='.repeat(markerSize)}${newline}`,
      withNewline(theirLines),
      `${'>'.repeat(markerSize)} theirs${newline}`,
    ].join('');

  const parts = diffLines(ours, theirs, { maxEditLength: MAX_CHANGED_LINES });
  // The diff is undefined if too many lines changed.
  if (!parts) return marked(ours, theirs);
  const markedIfAny = (ourLines: string, theirLines: string): string =>
    ourLines || theirLines ? marked(ourLines, theirLines) : '';

  let text = '';
  // These collect the lines of one conflict, which ends at the next lines that both texts share.
  let onlyOurs = '';
  let onlyTheirs = '';
  for (const part of parts) {
    if (part.removed) {
      onlyOurs += part.value;
    } else if (part.added) {
      onlyTheirs += part.value;
    } else {
      text += markedIfAny(onlyOurs, onlyTheirs) + part.value;
      onlyOurs = '';
      onlyTheirs = '';
    }
  }
  return text + markedIfAny(onlyOurs, onlyTheirs);
}
