/** The fields whose text has not reached the document yet. */
const unfinished = new Set<() => void>();

/** Registers `finish` to be called by `finishTyping`, until the returned function is called. */
export function whileTyping(finish: () => void): () => void {
  unfinished.add(finish);
  return () => unfinished.delete(finish);
}

/** Commits the text in those fields. Call it before saving or leaving while a field may still have the focus. */
export function finishTyping(): void {
  for (const finish of [...unfinished]) finish();
}
