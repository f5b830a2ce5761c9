import { create } from 'zustand';
import { preference, setPreference } from './preferences.ts';

type Theme = 'light' | 'dark';

const KEY = 'runsheet.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

export const useTheme = create<Theme>(systemTheme);

function applyTheme(): void {
  const chosen = preference(KEY);
  const theme = chosen === 'light' || chosen === 'dark' ? chosen : systemTheme();
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme);
}

/**
 * Switches between light and dark. If the new theme is the system's, no choice is stored, and the page follows the
 * system again.
 */
export function toggleTheme(): void {
  const theme = useTheme.getState() === 'dark' ? 'light' : 'dark';
  setPreference(KEY, theme === systemTheme() ? undefined : theme);
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();
