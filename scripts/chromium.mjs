import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from '@playwright/test';

const SYSTEM_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** $RUNSHEET_CHROMIUM, else Playwright's own build, else one on the PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = SYSTEM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [process.env.RUNSHEET_CHROMIUM, chromium.executablePath(), ...onPath].find((path) => path && existsSync(path));
}

export function chromiumLaunchOptions() {
  return {
    executablePath: findChromium(),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
  };
}
