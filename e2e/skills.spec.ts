import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button } from './support/mcp.ts';

const TEXT = '---\ndescription: Tidies the code\n---\nRead notes.md first.\nThen tidy.\n';

test('a skill opens from the first screen, is split, and is replaced only after its diff', async ({
  page,
  project,
}) => {
  const skill = '.claude/skills/tidy/SKILL.md';
  project.write(skill, TEXT);
  project.write('.claude/skills/tidy/notes.md', 'Notes');
  mkdirSync(join(project.home, '.claude/commands'), { recursive: true });
  writeFileSync(join(project.home, '.claude/commands/mine.md'), 'Explain it.');
  await page.goto((await project.serve()).url);
  const rows = page.getByRole('region', { name: 'Your skills and commands' }).getByRole('listitem');
  await expect(rows).toHaveText([/tidy.*Tidies the code.*Project skill/, /mine.*Personal command/]);
  await expectAccessible(page);

  await button(rows.first(), 'Open as a workflow').dblclick();
  await expect(page.getByRole('dialog', { name: 'Import report' })).toContainText('"notes.md" became an attachment');
  await button(page, 'Done').click();
  expect(project.exists('.runsheet/workflows/tidy-2.json')).toBe(false);

  await card(page, 'prompt').click();
  const prompt = inspector(page).getByRole('textbox', { name: 'Prompt' });
  await prompt.press('Control+End');
  await prompt.press('Home');
  await button(inspector(page), 'Split here').click();
  const prompts = () =>
    project.readJson('.runsheet/workflows/tidy.json').nodes.flatMap(({ data }) => data.prompt ?? []);
  await expect.poll(prompts).toEqual(['Read notes.md first.', 'Then tidy.']);

  await card(page, 'prompt').first().click();
  await prompt.fill('Read notes.md twice.');
  await button(page.getByRole('banner'), 'Export').click();
  await button(page, 'Write to project').click();
  const dialog = page.getByRole('dialog', { name: 'Write to project' });
  await expect(dialog).toContainText('+Read notes.md twice.');
  await expect(dialog).not.toContainText('Runsheet did not write it');
  expect(project.read(skill)).toBe(TEXT);
});

test('a skill that is chosen with its side file becomes one workflow', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await button(page, 'Import').click();
  const file = (name, text) => ({ name, mimeType: 'text/markdown', buffer: Buffer.from(text) });
  const skill = TEXT.replace('---\n', '---\nname: tidy\n');
  await page.locator('input[type=file]').setInputFiles([file('notes.md', 'Notes'), file('SKILL.md', skill)]);
  await expect(page.getByRole('dialog', { name: 'Import report' })).toContainText('a copy is in');
  expect(project.read('.runsheet/attachments/tidy/notes.md')).toBe('Notes');
  expect(project.exists('.runsheet/workflows/notes.json')).toBe(false);
});

test('a command with a "!" line is previewed only once it is trusted', async ({ page, project }) => {
  project.write('.claude/commands/ship_it.md', 'Status: !`git status`\n\n1. Read [it](gone.md).\n2. Ship it.\n');
  await page.goto((await project.serve()).url);
  await button(page, 'Open as a workflow').click();
  const report = page.getByRole('dialog', { name: 'Import report' });
  await expect(report.getByRole('heading', { level: 3 })).toHaveText([
    '1 command',
    'Needs attention',
    'How it was read',
  ]);
  await expectAccessible(page);
  await button(page, 'Done').click();

  await button(page.getByRole('banner'), 'Export').click();
  await expect(page.getByText('!`git status`', { exact: true })).toBeVisible();
  await expect(button(page, 'Write to project')).toBeDisabled();
  await button(page, 'Trust these commands').click();
  await expect(button(page, 'Write to project')).toBeEnabled();
});
