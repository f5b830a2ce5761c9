/** Creates a queue in which each task starts when the previous one has succeeded or failed. */
export function createTaskQueue(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let queue: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = queue.then(task);
    queue = result.catch(() => undefined);
    return result;
  };
}

/**
 * Calls `refresh` now and whenever the window gets the focus, until the returned function is called. Use it for data
 * that changes without an event, such as trust and config files.
 */
export function nowAndOnFocus(refresh: () => unknown): () => void {
  refresh();
  // The browser adds the same listener only once. The wrapper lets two callers share `refresh` and stop separately.
  const listener = (): unknown => refresh();
  window.addEventListener('focus', listener);
  return () => window.removeEventListener('focus', listener);
}

/**
 * Calls `load` now and whenever the window gets the focus, and passes each result to `onLoaded`. Once the returned
 * function is called, a result that is still on its way is ignored.
 */
export function loadNowAndOnFocus<Result>(load: () => Promise<Result>, onLoaded: (result: Result) => void): () => void {
  let isStopped = false;
  const stopListening = nowAndOnFocus(async () => {
    const result = await load();
    if (!isStopped) onLoaded(result);
  });
  return () => {
    isStopped = true;
    stopListening();
  };
}
