/** Where the browser blocks its storage, or it is full, a choice lasts as long as the page. */
const ofThisPage = new Map<string, string | undefined>();

export function preference(key: string): string | undefined {
  try {
    return ofThisPage.has(key) ? ofThisPage.get(key) : (localStorage.getItem(key) ?? undefined);
  } catch {
    return undefined;
  }
}

export function setPreference(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    ofThisPage.delete(key);
  } catch {
    ofThisPage.set(key, value);
  }
}
