import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyOf } from '../test/runs/support.ts';
import { command } from '../test/support/audit.ts';
import { ask, bash, endTurn, hang, installFakeClaude, isAlive, report, say } from '../test/support/fake-claude.ts';
import { shipping, writeTrusted } from '../test/support/launches.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card } from './support/canvas.ts';
import { expectAccessible, expect as expectSoon, test } from './support/fixtures.ts';
import { button, radio, textbox } from './support/mcp.ts';

// Each turn of the stand-in for Claude Code starts several processes.
const expect = expectSoon.configure({ timeout: 30_000 });
test.use({ actionTimeout: 30_000 });
test.slow();

const panel = (page) => page.getByRole('complementary', { name: 'Run', exact: true });
const press = (page, name) => button(panel(page), name).click();
const topBarButton = (page) => page.getByRole('banner').getByRole('button', { name: /^Run\b/ });
const expectStatus = (page, label) => expect(panel(page).getByRole('status').first()).toHaveText(label);
const expectProgress = (page, id, state) =>
  expect(card(page, id).locator('[data-progress]')).toHaveAttribute('data-progress', state);

const MARKUP = '<img src="x.png"> ![a](x.png) [a link](x.html)';

test('a run takes an input, permissions and an answer, survives a reload, fails at its gate and is retried', async ({
  page,
  project,
}) => {
  const workflow = { ...shipping(), inputs: [{ name: 'version', required: true }] };
  await writeTrusted(project, workflow);
  installFakeClaude(project, [
    ...[report('start'), say(MARKUP), bash('echo > refused'), bash('echo > allowed'), report('work')],
    ...[ask('Ship it?', ['Yes', 'No']), report('gate'), endTurn('The gate failed.'), report('start --retry')],
  ]);
  await project.open(workflow);
  await topBarButton(page).click();
  await press(page, 'Run');
  await expect(panel(page)).toContainText('The run needs this input');
  await textbox(panel(page), 'version').fill('2.0');
  await page.keyboard.press('Enter');

  const permission = page.getByRole('region', { name: 'Permission' });
  await expect(permission).toContainText('echo > refused');
  await expectProgress(page, 'work', 'current');
  await expect(page.getByRole('log')).toContainText(MARKUP);
  await expect(panel(page).locator('img, a')).toHaveCount(0);
  await expectAccessible(page);
  await press(page, 'Refuse');
  await expect(permission).toContainText('echo > allowed');

  await page.reload();
  await expect(page.getByRole('log')).toContainText('Refused Bash: echo > refused');
  await press(page, 'Close run');
  await expect(topBarButton(page)).toHaveText('Run1');
  await topBarButton(page).click();
  await press(page, 'Allow once');
  await radio(panel(page), 'Yes').check();
  await expectAccessible(page);
  await press(page, 'Answer');

  await expectStatus(page, 'Failed');
  await expectProgress(page, 'gate', 'failed');
  expect([project.exists('refused'), project.exists('allowed')]).toEqual([false, true]);
  project.write('fixed', '');
  await press(page, 'Retry');
  await expectStatus(page, 'Completed');
  await expectProgress(page, 'gate', 'done');
  await expect(page.getByRole('log').getByText(MARKUP)).toHaveCount(1);
  expect(readFileSync(join(project.home, 'claude.log'), 'utf8')).toContain('version=2.0');
  expect(project.exists('.claude')).toBe(false);
});

test('a second tab replies and stops, and a blocked Resume stays a Resume', async ({ page, context, project }) => {
  installFakeClaude(project, [report('start'), endTurn('Which file?'), hang()]);
  await project.open(workflowOf('start>work work>end'));
  await topBarButton(page).click();
  await press(page, 'Run');
  await expectStatus(page, 'Needs your reply');
  await expect(topBarButton(page)).toHaveText('Run1');

  const other = await context.newPage();
  await other.goto(page.url());
  await topBarButton(other).click();
  await textbox(other, 'Reply to the agent').fill('The first.');
  await other.keyboard.press('Enter');
  await expect(page.getByRole('log')).toContainText(/Which file\?.*The first\..*Working\./s);
  await press(other, 'Stop');
  await expectStatus(page, 'Interrupted');
  await expect(button(panel(page), 'Resume')).toBeVisible();
  expect(project.read('pids').split(' ').filter(isAlive)).toEqual([]);
  await other.close();

  const rest = [report('start'), report('work')];
  installFakeClaude(project, rest, { signedIn: false });
  await press(page, 'Resume');
  await expect(panel(page)).toContainText('claude auth login');
  await expect(button(panel(page), 'Resume')).toBeDisabled();
  await Promise.all([page.waitForResponse(/launches\/check/), press(page, 'Check again')]);
  // The user signs in from a terminal, and comes back.
  installFakeClaude(project, rest);
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await press(page, 'Resume');
  await expectStatus(page, 'Completed');
  expect(await historyOf(project)).toMatchObject([{ status: 'completed' }]);
});

test('a run is not shown as running once the server has stopped', async ({ page, project }) => {
  installFakeClaude(project, [report('start'), hang()]);
  const server = await project.open(workflowOf('start>work work>end'));
  await topBarButton(page).click();
  await press(page, 'Run');
  await expect(page.getByRole('log')).toContainText('Working.');
  await server.stop();
  await expect(panel(page)).toContainText(/Working\..*Runsheet is not running/s);
  await expect(panel(page)).not.toContainText('Running');
});

test('commands are trusted in the panel, also called ones, and they run with no claude', async ({ page, project }) => {
  const called = workflowOf('start>build build>end', [command('build', { command: 'echo Made > built' })]);
  project.write('.runsheet/workflows/builder.json', { ...called, id: 'builder', name: 'builder' });
  const steps = [step('make', 'workflow', { workflow: 'builder' }), command('show', { command: 'cat built' })];
  await project.open(workflowOf('start>make make>show show>end', steps));
  await topBarButton(page).click();
  await expect(panel(page)).toContainText('echo Made > built');
  await expect(button(panel(page), 'Run')).toBeDisabled();
  await expectAccessible(page);
  const trustButtons = button(panel(page), 'Trust this command');
  await expect(trustButtons).toHaveCount(2);
  await trustButtons.first().click();
  await expect(trustButtons).toHaveCount(1);
  await trustButtons.click();
  await press(page, 'Run');
  await expectStatus(page, 'Completed');
  await expectProgress(page, 'show', 'done');
  await expect(panel(page)).toContainText('show');
  expect(project.read('built')).toBe('Made\n');
});
