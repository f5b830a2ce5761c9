// This is separate from markers.ts, because every export loads that file and should not load the diff library.
import { diffLines } from 'diff';
import { DEFAULT_MARKER_SIZE } from './markers.ts';

/** Past this many changed lines the two texts are marked whole, since the search takes the square of their number. */
const MAX_CHANGED_LINES = 4000;

/** Lines that both texts share, or the lines that each has between two shared parts. */
type Stretch = { shared: string } | ConflictingTexts;

interface ConflictingTexts {
  ours: string;
  theirs: string;
}

function stretchesOf(ours: string, theirs: string): Stretch[] {
  const parts = diffLines(ours, theirs, { maxEditLength: MAX_CHANGED_LINES });
  // The diff is undefined if too many lines changed.
  if (!parts) return [{ ours, theirs }];
  const stretches: Stretch[] = [];
  let conflict: ConflictingTexts = { ours: '', theirs: '' };
  for (const { removed, added, value } of parts) {
    if (removed) {
      conflict.ours += value;
    } else if (added) {
      conflict.theirs += value;
    } else {
      stretches.push(conflict, { shared: value });
      conflict = { ours: '', theirs: '' };
    }
  }
  return [...stretches, conflict];
}

/** Both sides of a conflict between markers. The result is empty if neither side has a line. */
function marked({ ours, theirs }: ConflictingTexts, markerSize: number, newline: string): string {
  if (ours === '' && theirs === '') return '';
  const withNewline = (lines: string): string => (lines === '' || lines.endsWith('\n') ? lines : lines + newline);
  return [
    `${'<'.repeat(markerSize)} ours${newline}`,
    withNewline(ours),
    `${'='.repeat(markerSize)}${newline}`,
    withNewline(theirs),
    `${'>'.repeat(markerSize)} theirs${newline}`,
  ].join('');
}

/** One text, with markers around each place where the two differ. */
export function markConflicts(ours: string, theirs: string, markerSize = DEFAULT_MARKER_SIZE): string {
  const newline = ours.includes('\r\n') ? '\r\n' : '\n';
  return stretchesOf(ours, theirs)
    .map((stretch) => ('shared' in stretch ? stretch.shared : marked(stretch, markerSize, newline)))
    .join('');
}
