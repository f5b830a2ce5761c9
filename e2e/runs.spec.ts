import { after, agentHook, callHook, END, echoHook, FILE, hooked, install, sessionOf } from '../test/runs/support.ts';
import { decision, workflowOf } from '../test/support/workflows.ts';
import { card } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button } from './support/mcp.ts';

const panel = (page) => page.getByRole('complementary', { name: 'Runs' });
const openPanel = (page) => button(page.getByRole('banner'), 'Runs').click();
const progress = (page, id) => card(page, id).locator('[data-progress]');
const expectProgress = (page, id, state) => expect(progress(page, id)).toHaveAttribute('data-progress', state);
const expectHooks = (page, id, state) =>
  expect(card(page, id).locator('[data-hooks]')).toHaveAttribute('data-hooks', state);

const WORKFLOW = hooked(
  [
    echoHook('log', after('a'), 'Made {{steps.a}}'),
    callHook('read', after('check'), 'files read_text_file', { path: 'missing.txt' }),
    agentHook('sum', END),
  ],
  'start>a a>check check.yes>end check.no>fix fix>end',
  [decision('check')],
);

test('a run lights the canvas as it goes, and the panel shows each hook', async ({ page, project }) => {
  await install(project, WORKFLOW);
  await project.open(WORKFLOW);
  const claude = sessionOf(project);

  await claude.walk('start');
  await expectProgress(page, 'a', 'current');
  await button(page, 'Open Runs').click();
  await claude.walk('a --output cake');
  await expectProgress(page, 'a', 'done');
  await expectProgress(page, 'check', 'current');
  await expectHooks(page, 'a', 'passed');
  await claude.walk('check --branch yes');
  await expectHooks(page, 'check', 'failed');
  await expectHooks(page, 'end', 'pending');
  await expect(progress(page, 'fix')).toHaveCount(0);
  await expectAccessible(page);

  await claude.send('afterSum');
  await claude.walk('check --pass sum');
  await expectHooks(page, 'end', 'passed');
  await expectProgress(page, 'fix', 'skipped');
  await expect(page.locator('[data-taken]')).toHaveCount(3);
  await expect(panel(page).getByText('Completed')).toBeVisible();
  await expect(
    panel(page)
      .getByRole('listitem', { name: 'Hook read' })
      .getByText(/ENOENT/),
  ).toBeVisible();
  const log = panel(page).getByRole('listitem', { name: 'Hook log' });
  await log.locator('summary').press('Enter');
  await expect(log.getByText('Echo: Made cake')).toBeVisible();
  await expect(log).toContainText(/everything · echo.*"message": "Made cake"/s);
  await expectAccessible(page);
});

test('a past run is shown when it is chosen, and leaves with the panel', async ({ page, project }) => {
  const workflow = hooked([], 'start>check check.yes>end check.no>fix fix>end', [decision('check')]);
  await install(project, workflow);
  await sessionOf(project, 'one').walk('start', 'check --branch no', 'fix');
  await sessionOf(project, 'two').walk('start', 'check --cancel --reason Enough');
  await project.open(workflow);
  await openPanel(page);
  await expect(panel(page).getByRole('listitem', { name: /^Run / })).toHaveText([/Cancelled/, /Completed/]);
  await expect(page.locator('[data-progress]')).toHaveCount(0);

  await panel(page)
    .getByRole('button', { name: /Completed/ })
    .click();
  await expectProgress(page, 'fix', 'done');
  await panel(page)
    .getByRole('button', { name: /Cancelled/ })
    .click();
  await expectProgress(page, 'fix', 'skipped');
  await expect(panel(page)).toContainText(/Enough.*Never reported/);
  await button(panel(page), 'Close runs').click();
  await expect(page.locator('[data-progress]')).toHaveCount(0);
});

test('tracking is switched on from the empty panel, which shows how to start a run', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await openPanel(page);
  await expectAccessible(page);
  await button(panel(page), 'Track runs').click();
  await expect(panel(page)).toContainText('No runs yet');
  await expect(panel(page)).toContainText(`runsheet run ${FILE}`);
  await expect.poll(() => saved().tracking).toBe(true);
});

test('a run also shows on a flow that is painted from afar', async ({ page, project }) => {
  const names = Array.from({ length: 200 }, (_, index) => `s${index}`);
  const wires = ['start', ...names].map((name, index) => `${name}>${names[index] ?? 'end'}`);
  const long = { ...workflowOf(wires.join(' ')), tracking: true };
  await install(project, long);
  await project.open(long);
  await button(page, 'Show everything').click();
  const picture = () => page.locator('[data-overview]').evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await sessionOf(project).walk('start');
  await expect.poll(picture).not.toBe(before);
});
