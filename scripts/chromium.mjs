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

// Chromium heeds only the last --disable-features, so this repeats those of Playwright's own that matter here.
const DISABLED_FEATURES = [
  // Each new window would draw two hidden pages for its address bar, which costs a second of CPU in every test.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // These change how a page loads and closes.
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsUpgrades',
  'PaintHolding',
  // These reach for the network.
  'AimEnabled',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
];

export function chromiumLaunchOptions() {
  return {
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      `--disable-features=${DISABLED_FEATURES}`,
    ],
  };
}
