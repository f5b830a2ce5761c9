import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { chain } from '../test/export/support.ts';
import { step } from '../test/support/workflows.ts';
import { expect } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';
import { downloaded, test } from './support/static-host.ts';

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

test('the static build keeps the files of a skill and chosen ones, and asks to keep its storage', async ({
  page,
  site,
}) => {
  await page.addInitScript(() => {
    navigator.storage.persist = async () => Boolean(sessionStorage.setItem('asked', 'yes'));
  });
  const logo = Buffer.from([0x89, 0x50, 0, 0xff]);
  const upload = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
  async function choose(control, ...files) {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), control.click()]);
    await chooser.setFiles(files);
  }
  async function unzipped(control) {
    const entries = Object.entries(unzipSync(await downloaded(page, control)));
    return Object.fromEntries(entries.map(([path, bytes]) => [path, Buffer.from(bytes)]));
  }
  await page.goto(site);
  await button(page, 'Import').click();
  const skill = upload('SKILL.md', '---\nname: tidy\ndescription: Tidies.\n---\nRead [the notes](notes.md).\n');
  await choose(page.getByRole('button', { name: 'Choose files' }), skill, upload('notes.md', 'Notes'));
  await button(page, 'Done').click();
  expect(await page.evaluate(() => sessionStorage.getItem('asked'))).toBe('yes');

  await button(page, 'Workflow settings').click();
  await choose(button(page, 'Attach file'), upload('logo.png', 'A draft'));
  await choose(button(page, 'Choose the file for logo'), upload('logo.png', logo));
  await expect(textbox(page, 'Path in the project').last()).toHaveValue('.runsheet/attachments/tidy-2/logo.png');
  await button(page, 'Done').click();
  await expect(page.getByText('Saved in this browser')).toBeVisible();
  await page.reload();

  await button(page.getByRole('banner'), 'Export').click();
  const panel = page.getByRole('complementary', { name: 'Export' });
  await expect(panel.getByRole('tab', { name: 'logo.png' })).toBeVisible();
  const exported = await unzipped(button(panel, 'Download'));
  expect(exported['.claude/skills/tidy/notes.md']).toEqual(Buffer.from('Notes'));
  expect(exported['.claude/skills/tidy/logo.png']).toEqual(logo);

  await page.getByRole('link', { name: 'All workflows' }).click();
  const all = await unzipped(button(page, 'Download all'));
  const { attachments } = JSON.parse(all['.runsheet/workflows/tidy.json']);
  expect(attachments.map(({ path }) => all[path])).toEqual([Buffer.from('Notes'), logo]);
});
