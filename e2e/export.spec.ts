import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { chain, detailed, READER } from '../test/export/support.ts';
import { echoHook, hooked, START } from '../test/runs/support.ts';
import { realServer } from '../test/support/sandbox.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

const SKILL = '.claude/skills/sample/SKILL.md';
const panel = (page) => page.getByRole('complementary', { name: 'Export' });
const preview = (page) => panel(page).getByRole('tabpanel');
const openPanel = (page) => button(page.getByRole('banner'), 'Export').click();

test('the preview follows edits and the selection, and is what the command exports', async ({ page, project }) => {
  const long = step('a', 'prompt', { prompt: 'A line.\n'.repeat(120) });
  const { file, saved } = await project.open(workflowOf('start>a a>b b>end', [long]));
  await openPanel(page);
  await expect(panel(page)).toContainText(/The shortest run loads about \d+ tokens, and makes no reports/);
  await expectAccessible(page);

  await card(page, 'b').click();
  await expect(preview(page).locator('[aria-current="step"]')).toHaveText('### b');
  await expect(preview(page).locator('[aria-current="step"]')).toBeInViewport();
  await textbox(inspector(page), 'Prompt').fill('Costs $1');
  await expect(preview(page)).toContainText('Costs \\$1');

  await expect.poll(() => JSON.stringify(saved())).toContain('Costs $1');
  const [download] = await Promise.all([page.waitForEvent('download'), button(panel(page), 'Download').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe((await project.run(['export', file, '--stdout'])).stdout);
});

test('a diff comes before writing, and a hand edit is overwritten only with consent', async ({ page, project }) => {
  const { file } = await project.open(workflowOf('start>a a>end'));
  const dialog = page.getByRole('dialog', { name: 'Write to project' });
  await openPanel(page);
  await button(panel(page), 'Write to project').click();
  await expect(dialog).toContainText('+Do a.');
  expect(project.exists(SKILL)).toBe(false);
  await expectAccessible(page);
  await button(dialog, 'Write 1 file').click();
  await expect(page.getByText('Exported. Run /sample in Claude Code.').first()).toBeVisible();
  expect((await project.run(['export', file, '--check'])).code).toBe(0);

  project.write(SKILL, `${project.read(SKILL)}My own line\n`);
  await button(panel(page), 'Write to project').click();
  await expect(dialog).toContainText(/edited by hand.*-My own line/s);
  await expect(button(dialog, 'Overwrite 1 file')).toBeDisabled();
  await expectAccessible(page);
  await dialog.getByRole('checkbox').check();
  await button(dialog, 'Overwrite 1 file').click();
  await expect.poll(() => project.read(SKILL)).not.toContain('My own line');
});

test('an error blocks the export, and leads to its step', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end', [step('a', 'prompt', { prompt: '' })]));
  await openPanel(page);
  await expect(button(panel(page), 'Write to project')).toBeDisabled();
  await panel(page).getByRole('button', { name: /^a: / }).click();
  await expectAccessible(page);
  await textbox(inspector(page), 'Prompt').fill('Work');
  await expect(button(panel(page), 'Write to project')).toBeEnabled();
});

test('each target warns of what it lacks', async ({ page, project }) => {
  await project.open(hooked([echoHook('log', START)]));
  await openPanel(page);
  await expect(panel(page)).toContainText(/runsheet, which is not on the PATH.*"log" fails until you trust it/);
  await expectAccessible(page);
  await panel(page).getByLabel('Target').selectOption('Agent Skill');
  await expect(panel(page)).toContainText('.agents/skills/sample/SKILL.md');
  await expect(panel(page)).toContainText('not on the PATH');
  await panel(page).getByLabel('Target').selectOption('Prompt');
  await expect(panel(page)).toContainText('.runsheet/prompts/sample.md');
  await expect(panel(page)).toContainText('nothing enforces them');
  await expect(panel(page)).not.toContainText('not on the PATH');
});

test('a button writes the MCP section of CONTEXT.md, without secrets', async ({ page, project }) => {
  project.write('.mcp.json', {
    mcpServers: { calc: { ...realServer('everything'), env: { API_TOKEN: 'hunter2-secret' } } },
  });
  project.write('CONTEXT.md', '# Mine\n');
  await project.open(chain([detailed('add', READER, { a: 1 })]));
  await openPanel(page);
  await button(panel(page), 'Update CONTEXT.md').click();
  await expect
    .poll(() => project.read('CONTEXT.md'))
    .toMatch(/^# Mine\n+## MCP Server Integration.*mcp__calc__get-sum/s);
  expect(project.read('CONTEXT.md')).not.toContain('hunter2');
});

test('Update CONTEXT.md names every workflow file that it could not read', async ({ page, project }) => {
  project.write('.runsheet/workflows/first.json', '{');
  project.write('.runsheet/workflows/second.json', '{');
  await project.open(workflowOf('start>a a>end'));
  await openPanel(page);
  await button(panel(page), 'Update CONTEXT.md').click();
  await expect(page.getByText('Left out of CONTEXT.md').first()).toContainText(/first\.json.*second\.json/s);
  await expect(page.getByText('Left out of CONTEXT.md').first()).toContainText('CONTEXT.md was created.');
});

test('Update CONTEXT.md asks before it replaces a hand edit, and keeps a copy', async ({ page, project }) => {
  await project.open(workflowOf('start>a a>end'));
  await project.run(['context']);
  const edited = project.read('CONTEXT.md').replace('<!--', 'My note.\n\n<!--');
  project.write('CONTEXT.md', edited);
  await page.getByRole('banner').getByRole('button', { name: 'Export' }).click();
  await page.getByRole('button', { name: 'Update CONTEXT.md' }).click();
  await expect(page.getByRole('alertdialog')).toContainText('edited by hand');
  expect(project.read('CONTEXT.md')).toBe(edited);
  await page.getByRole('button', { name: 'Replace the section' }).click();
  await expect(page.getByText('context-before.md')).toBeVisible();
  expect(project.read('.runsheet/context-before.md')).toBe(edited);
});

test('Download gives a skill of several files as an archive, and a user-only skill is a problem', async ({
  page,
  project,
}) => {
  project.write('.claude/skills/manual/SKILL.md', '---\ndisable-model-invocation: true\n---\n');
  const steps = [step('a', 'subAgent', { agentDefinition: 'You review.' }), step('b', 'skill', { name: 'manual' })];
  const { file } = await project.open(workflowOf('start>a a>b b>end', steps));
  await openPanel(page);
  await expect(panel(page).getByText(/will not let the model run the skill "manual"/)).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent('download'), button(panel(page), 'Download').click()]);
  expect(download.suggestedFilename()).toBe('sample.zip');
  expect((await project.run(['validate', file])).stdout).toContain('LIBRARY_REFUSED');
  await project.run(['export', file]);
  const files = Object.entries(unzipSync(readFileSync(await download.path())));
  expect(files).toHaveLength(2);
  for (const [path, bytes] of files) expect(strFromU8(bytes)).toBe(project.read(path));
});

test('a tracked Agent Skill offers to set up the other agents', async ({ page, project }) => {
  await project.open(hooked([]));
  await openPanel(page);
  await panel(page).getByRole('combobox', { name: 'Target' }).selectOption('agent-skill');
  await expect(preview(page)).toContainText('runsheet step sample start');
  await button(panel(page), 'Set up Codex').click();
  await expect(panel(page)).toContainText('approve each of the hooks under /hooks');
  await expect(button(panel(page), 'Set up Codex')).toBeHidden();
  expect(project.readJson('.codex/hooks.json').hooks.Stop).toHaveLength(1);
  await expectAccessible(page);
});
