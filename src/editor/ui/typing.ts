/** The fields whose text has not reached the document yet. */
const unfinished = new Set<() => void>();

/** Has `finishTyping` call `finish`, until the returned function is called. */
export function whileTyping(finish: () => void): () => void {
  unfinished.add(finish);
  return () => unfinished.delete(finish);
}

/** Comes before whatever saves or leaves without taking the focus from a field. */
export function finishTyping(): void {
  for (const finish of [...unfinished]) finish();
}
