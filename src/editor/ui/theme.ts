import { create } from 'zustand';

export type Theme = 'light' | 'dark';

const KEY = 'runsheet.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

export const useTheme = create<Theme>(systemTheme);

function applyTheme(): void {
  const chosen = localStorage.getItem(KEY);
  const theme = chosen === 'light' || chosen === 'dark' ? chosen : systemTheme();
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}

/** Choosing the system's own theme goes back to following the system. */
export function toggleTheme(): void {
  const theme = useTheme.getState() === 'dark' ? 'light' : 'dark';
  if (theme === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, theme);
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();
