// Makes sure that the browser tests have a Chromium: Playwright's where it can be downloaded, else the system's.
import { spawnSync } from 'node:child_process';
import { findChromium } from './chromium.mjs';

const run = (command, ...args) =>
  spawnSync(command, args, {
    stdio: 'inherit',
    timeout: 900_000,
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });

if (!findChromium()) run(process.execPath, 'node_modules/@playwright/test/cli.js', 'install', '--no-shell', 'chromium');

if (!findChromium() && process.getuid?.() === 0) {
  run('apt-get', 'update');
  run('apt-get', 'install', '--yes', '--no-install-recommends', 'chromium', 'fonts-liberation');
}

if (!findChromium()) {
  console.error(
    'No Chromium was found and none could be downloaded. Install one (Debian: sudo apt-get install chromium), ' +
      'or set RUNSHEET_CHROMIUM to the path of Chrome or Chromium.',
  );
  process.exit(1);
}
