const KEY = 'runsheet.token';

// The token leaves the address bar, so that it stays out of history and screenshots.
const url = new URL(location.href);
const launchToken = url.searchParams.get('token');
if (launchToken) {
  localStorage.setItem(KEY, launchToken);
  url.searchParams.delete('token');
  history.replaceState(null, '', url);
}

/** Read each time: after a restart, opening the new URL in any tab revives the others. */
export const currentToken = (): string => localStorage.getItem(KEY) ?? '';
