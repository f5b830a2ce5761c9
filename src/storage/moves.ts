// A workflow is its file, so the only way to know where a file went is to have written it down at the time.

/** A rename, or a move into or out of the trash. */
export interface FileMove {
  from: string;
  to: string;
  /** In milliseconds since 1970. Each move's time is later than that of the one before. */
  at: number;
}

const MAX_MOVES = 1000;

const IN_TRASH = 'trash:';

/** What a move calls a workflow's place in the trash. */
export const placeInTrash = (trashId: string): string => IN_TRASH + trashId;
export const isInTrash = (place: string): boolean => place.startsWith(IN_TRASH);

const timeOfLastMove = (moves: FileMove[]): number => moves.at(-1)?.at ?? 0;

export function withMove(moves: FileMove[], from: string, to: string): FileMove[] {
  // Two moves in one millisecond still get different times, so that `followMoves` can tell which came after a time.
  const at = Math.max(Date.now(), timeOfLastMove(moves) + 1);
  return [...moves, { from, to, at }].slice(-MAX_MOVES);
}

/** Returns the present file of the workflow that was in `file` at the time `since`, or undefined if it was deleted. */
export function followMoves(moves: FileMove[], file: string, since: number): string | undefined {
  let current = file;
  for (const { from, to, at } of moves) {
    if (at > since && from === current) current = to;
  }
  return isInTrash(current) ? undefined : current;
}

/** What an editor needs to follow its file. It passes `lastMove` back as `since` when it next asks. */
export interface FileLocation {
  lastMove: string;
  /** Set if the file has been renamed since. */
  movedTo?: string;
}

/** An empty `since` means that the editor has not seen the file before. */
export function fileLocationOf(moves: FileMove[], file: string, since: string): FileLocation {
  const current = since === '' ? file : followMoves(moves, file, Number(since));
  return { lastMove: String(timeOfLastMove(moves)), movedTo: current === file ? undefined : current };
}
