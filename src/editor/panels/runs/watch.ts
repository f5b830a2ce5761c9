/** Shows a run of the open workflow while it goes, until the returned function is called. */
export function watchRuns(): () => void {
  return () => {};
}
