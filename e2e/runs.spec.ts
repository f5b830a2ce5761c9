import {
  after,
  agentHook,
  before,
  callHook,
  END,
  echoHook,
  FILE,
  hooked,
  install,
  sessionOf,
} from '../test/runs/support.ts';
import { command, withWire } from '../test/support/audit.ts';
import { decision, step, workflowOf } from '../test/support/workflows.ts';
import { card } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button } from './support/mcp.ts';

const panel = (page) => page.getByRole('complementary', { name: 'Run', exact: true });
async function openPanel(page) {
  await button(page.getByRole('banner'), 'Run').click();
  await button(panel(page), 'History').click();
}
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
  await button(page, 'Show the run').click();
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
  await button(panel(page), 'All runs').click();
  await panel(page)
    .getByRole('button', { name: /Cancelled/ })
    .click();
  await expectProgress(page, 'check', 'interrupted');
  await expectProgress(page, 'fix', 'skipped');
  await expect(panel(page)).toContainText(/Enough.*Never reported/);
  await button(panel(page), 'Close run').click();
  await expect(page.locator('[data-progress]')).toHaveCount(0);
});

test('tracking is switched on from the empty panel, which shows how to start a run', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await openPanel(page);
  await expectAccessible(page);
  await button(panel(page), 'Track runs').click();
  await expect(panel(page)).toContainText('No runs yet');
  await button(panel(page), 'Current').click();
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

test('the canvas and the panel tell failed, interrupted and skipped steps apart, and count items', async ({
  page,
  project,
}) => {
  const nodes = [
    step('all', 'forEach', { items: 'The changed files' }),
    step('do', 'prompt', {}, { onFailure: true }),
    step('lint', 'shell', { command: 'echo "2 problems in $FILE"; exit 1', env: { FILE: '{{steps.all.item}}' } }),
  ];
  const wires = 'start>all all.each>do do>lint do.failure>all lint>all lint.failure>fix fix>all all.done>end';
  const workflow = hooked([], wires, nodes);
  await install(project, workflow);
  await project.open(workflow);
  await openPanel(page);
  const claude = sessionOf(project);
  await claude.walk('start', 'all --output ["a.ts","b.ts","c.ts"]', 'do --failed --reason Locked', 'do');
  await expect(card(page, 'all')).toContainText('Running, 2 of 3');
  await expectProgress(page, 'lint', 'failed');
  await expect(panel(page)).toContainText(/Item 1 of 3.*Locked.*exited with code 1.*2 problems in b\.ts/s);
  await claude.walk('fix --cancel');
  await expectProgress(page, 'fix', 'interrupted');
  await expectProgress(page, 'end', 'skipped');
  await expectAccessible(page);
});

test('a hook that fails and is tried again shows both, with every call of the agent', async ({ page, project }) => {
  const workflow = hooked([agentHook('sum', after('a'))], 'start>a a>end');
  await install(project, workflow);
  await project.open(workflow);
  await openPanel(page);
  const claude = sessionOf(project);
  await claude.walk('start', 'a');
  await claude.step('a', '--fail', 'sum');
  await expectHooks(page, 'a', 'failed');
  await claude.walk('a --retry');
  for (let call = 0; call < 2; call++) await claude.send('afterSum');
  await claude.walk('a --pass sum');
  await expectHooks(page, 'a', 'recovered');
  await expect(panel(page)).toContainText(/Completed.*Failed.*Resumed.*Passed/s);
  await panel(page).getByRole('listitem', { name: 'Hook sum' }).last().locator('summary').first().click();
  await expect(panel(page).getByRole('listitem', { name: 'Call get-sum' })).toHaveCount(2);
  await expectAccessible(page);
});

test('the Hooks panel is in running order, and says when the written export is out of date', async ({
  page,
  project,
}) => {
  const triggers = [END, before('b'), after('a'), before('a')];
  const workflow = hooked(triggers.map((when, index) => echoHook(`hook${index}`, when)));
  await install(project, workflow);
  await project.open(workflow);
  const checked = page.waitForResponse(/exports\/outdated/);
  await button(page.getByRole('banner'), /^Hooks/).click();
  const hooks = page.getByRole('complementary', { name: 'Hooks' });
  await expect(hooks.getByRole('heading', { level: 3 })).toHaveText(['Before “a”', 'After “a”', 'Before “b”', /ends/]);
  expect(await (await checked).json()).toEqual({ isOutdated: false });
  await hooks.getByRole('checkbox').first().click();
  await expect(hooks).toContainText('The written export is out of date');
});

test('steps that were reported together say so', async ({ page, project }) => {
  const gate = step('gate', 'shell', { command: 'true', required: true });
  const workflow = workflowOf('start>look look>fix fix>gate gate>try try>tell tell>end', [gate]);
  await install(project, workflow, {});
  await project.open(workflow);
  await sessionOf(project).walk('start', 'fix');
  await openPanel(page);
  await expect(progress(page, 'look')).toContainText('Done, with fix');
  await expect(panel(page)).toContainText('reported with "fix"');
  await expect(panel(page)).toContainText('May have begun');
});

test('a failed run offers Retry only while the workflow has the same steps', async ({ page, project }) => {
  const gate = command('gate', { command: 'false', required: true });
  const workflow = workflowOf('start>gate gate>end', [gate]);
  await install(project, workflow, {});
  await project.run(['run', FILE]);
  await project.open(workflow);
  await openPanel(page);
  await button(panel(page), /Failed/).click();
  await expect(button(panel(page), 'Retry')).toBeVisible();

  project.write(FILE, workflowOf('start>gate gate>tell tell>end', [gate, command('tell', { command: 'true' })]));
  await expect(panel(page)).toContainText('began when the workflow had other steps');
  await expect(button(panel(page), 'Retry')).toHaveCount(0);
  await expect(panel(page)).not.toContainText('--resume');
  await button(panel(page), 'New run').click();
  await expect(button(panel(page).getByRole('form', { name: 'Start a run' }), 'Run')).toBeVisible();
});

test('a failed run opens on its failure, is retried, and is later drawn on the workflow as it was', async ({
  page,
  project,
}) => {
  const gate = command('gate', {
    command: 'echo first line; printf %09000d 0; test -e fixed',
    required: true,
    recheck: true,
  });
  const nodes = [gate, command('fix', { command: 'true' })];
  const inputs = [{ name: 'target' }];
  const looping = workflowOf('start>gate gate>end gate.failure>fix fix>gate', nodes, { inputs });
  const workflow = withWire(looping, 'fix>gate', { maxIterations: 1 });
  await install(project, workflow, {});
  await project.run(['run', '--input', 'target=staging', FILE]);
  await project.open(workflow);
  await openPanel(page);
  await button(panel(page), /Failed/).click();

  await expectProgress(page, 'gate', 'failed');
  await expect(panel(page).getByText(/has reached its limit/)).toHaveCount(1);
  await expect(panel(page).getByLabel('Inputs')).toHaveText('Input targetstaging');
  await expect(panel(page)).toContainText(new RegExp(`runsheet run ${FILE} --resume [\\da-f]{8}`));
  const attempt = (number) => panel(page).getByRole('listitem', { name: `Attempt ${number}` });
  await expect(attempt(1).getByText('Output', { exact: true })).toBeHidden();
  await button(attempt(2), 'Show the whole output').click();
  await expect(attempt(2)).toContainText('first line');
  await expectAccessible(page);

  project.write('fixed', '');
  await button(panel(page), 'Retry').click();
  await expectProgress(page, 'end', 'done');
  await expectProgress(page, 'gate', 'done');

  const later = workflowOf('start>gate gate>tell tell>end', [gate, command('tell', { command: 'true' })], { inputs });
  project.write(FILE, later);
  await expect(card(page, 'tell')).toBeVisible();
  await button(panel(page), 'History').click();
  await expectProgress(page, 'fix', 'done');
  await expect(card(page, 'tell')).toHaveCount(0);
  await button(page, 'Back to editing').click();
  await expect(card(page, 'tell')).toBeVisible();
  await expect(progress(page, 'tell')).toHaveCount(0);

  await project.run(['trust', FILE]);
  await project.run(['run', FILE]);
  await expectProgress(page, 'tell', 'done');
  await button(panel(page), 'All runs').click();
  await button(panel(page), 'Summary').click();
  await expectProgress(page, 'gate', 'reliable');
  await expect(panel(page).getByRole('row', { name: /^Runs/ })).toHaveText('Runs11');
  await panel(page).getByLabel('Revision', { exact: true }).selectOption({ index: 1 });
  await expect(card(page, 'gate')).toContainText('Failed, 2 of 3');
  await expectAccessible(page);
});
