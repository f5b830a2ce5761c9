import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chain } from '../test/export/support.ts';
import { step } from '../test/support/workflows.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

const helper = step('helper', 'subAgent', { description: 'Helps', prompt: 'Help.', agentDefinition: 'You help.' });

async function chooseTarget(page, label) {
  await button(page.getByRole('banner'), 'Export').click();
  const panel = page.getByRole('complementary', { name: 'Export' });
  await panel.getByLabel('Target').selectOption({ label });
  return panel;
}

test('a workflow joins a plugin, whose other workflows stay', async ({ page, project }) => {
  const flags = ['--target', 'claude-plugin', '--plugin-name', 'team', '--out', 'plugins/team'];
  project.write('other.json', chain([], { id: 'other', name: 'other' }));
  await project.run(['export', 'other.json', ...flags]);
  const { file } = await project.open(chain([helper]));
  const panel = await chooseTarget(page, 'Claude Code plugin');
  await textbox(panel, 'Plugin name').fill('My team');
  await expect(panel).toContainText('small letters');
  await expect(button(panel, 'Write to project')).toBeDisabled();
  await textbox(panel, 'Plugin name').fill('team');
  await expect(panel.getByRole('tabpanel')).toContainText('team:sample-helper');
  await expectAccessible(page);

  await textbox(panel, 'Folder').fill('../away');
  await button(panel, 'Write to project').click();
  await expect(page.getByText('leads outside').first()).toBeVisible();
  await textbox(panel, 'Folder').fill('');
  await button(panel, 'Write to project').click();
  await button(page.getByRole('dialog'), 'Write 3 files').click();
  await expect(page.getByText('Its README says how to install it.').first()).toBeVisible();
  expect((await project.run(['export', 'other.json', file, ...flags, '--check'])).code).toBe(0);
});

test('a skill for all projects names the folder before it writes there', async ({ page, project }) => {
  await project.open(chain([helper]));
  const panel = await chooseTarget(page, 'Claude Code skill, for all my projects');
  await button(panel, 'Write to my skills').click();
  const dialog = page.getByRole('dialog', { name: 'Write to my skills' });
  await expect(dialog).toContainText(join(project.home, '.claude'));
  await button(dialog, 'Write 2 files').click();
  await expect.poll(() => existsSync(join(project.home, '.claude/skills/sample/SKILL.md'))).toBe(true);
  expect(project.exists('.claude')).toBe(false);
});
