/** Makes a queue: each task starts when the one before it has ended, well or badly. */
export function takingTurns(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let queue: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = queue.then(task);
    queue = result.catch(() => undefined);
    return result;
  };
}

/** For what changes in other windows and is not announced, such as trust and config files. Returns a function that stops it. */
export function nowAndOnFocus(ask: () => unknown): () => void {
  ask();
  // One function is added only once, so two callers that shared `ask` would both stop when either does.
  const listener = (): unknown => ask();
  window.addEventListener('focus', listener);
  return () => window.removeEventListener('focus', listener);
}
