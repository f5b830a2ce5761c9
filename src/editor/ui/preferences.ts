/** Holds preferences until the page closes, if the browser's storage is blocked or full. */
const inMemory = new Map<string, string | undefined>();

export function preference(key: string): string | undefined {
  try {
    return inMemory.has(key) ? inMemory.get(key) : (localStorage.getItem(key) ?? undefined);
  } catch {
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
