import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { chain } from '../test/export/support.ts';
import { step } from '../test/support/workflows.ts';
import { expect, test } from './support/fixtures.ts';
import { button } from './support/mcp.ts';

test('attached files are previewed, downloaded and written, and a missing one blocks the export', async ({
  page,
  project,
}) => {
  const logo = Buffer.from([0x89, 0x50, 0, 0xff]);
  const attachments = [
    { name: 'style', path: 'docs/style.md' },
    { name: 'logo', path: 'logo.png' },
  ];
  project.write('docs/style.md', 'Short names.');
  await project.open(chain([step('a', 'prompt', { prompt: 'Keep to {{files.style}}.' })], { attachments }));
  await page.getByRole('button', { name: /^Problems/ }).click();
  await expect(page.getByRole('complementary', { name: 'Problems' })).toContainText('logo.png does not exist');
  const panel = page.getByRole('complementary', { name: 'Export' });
  await button(page.getByRole('banner'), 'Export').click();
  await expect(panel).toContainText('logo.png does not exist');

  writeFileSync(join(project.root, 'logo.png'), logo);
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await panel.getByRole('tab', { name: 'style.md' }).click();
  await expect(panel.getByRole('tabpanel')).toContainText('Short names.');
  await panel.getByRole('tab', { name: 'logo.png' }).click();
  const [download] = await Promise.all([page.waitForEvent('download'), button(panel, 'Download').click()]);
  expect(Buffer.from(unzipSync(readFileSync(await download.path()))['.claude/skills/sample/logo.png'])).toEqual(logo);

  await button(panel, 'Write to project').click();
  const dialog = page.getByRole('dialog', { name: 'Write to project' });
  await expect(dialog).toContainText('.claude/skills/sample/logo.png');

  await dialog.getByRole('button', { name: /^Write/ }).click();
  await expect.poll(() => project.exists('.claude/skills/sample/SKILL.md')).toBe(true);
  expect(readFileSync(join(project.root, '.claude/skills/sample/logo.png'))).toEqual(logo);
});
