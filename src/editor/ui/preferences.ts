/** Holds preferences until the page closes, if the browser's storage is blocked or full. */
const inMemory = new Map<string, string | undefined>();

export function preference(key: string): string | undefined {
  // A value that could not be stored is newer than the one in storage.
  if (inMemory.has(key)) return inMemory.get(key);
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    // The browser's storage is blocked.
    return undefined;
  }
}

export function setPreference(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    inMemory.delete(key);
  } catch {
    inMemory.set(key, value);
  }
}
