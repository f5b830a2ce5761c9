import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { install, sessionOf } from '../test/runs/support.ts';
import { realServer } from '../test/support/sandbox.ts';
import { decision, hookOn, marked, step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { button, defineTrusted, expectAccessibleInBothThemes, textbox } from './support/mcp.ts';

const panel = (page) => page.getByRole('complementary', { name: 'Rehearse' });
const turn = (page, name) => panel(page).getByRole('region', { name, exact: true });
const row = (page, name) => panel(page).getByRole('listitem', { name, exact: true });
const trail = (page) => turn(page, 'So far').getByRole('listitem');
const press = (page, name) => button(panel(page), name).click();
const openScenarios = (page) =>
  panel(page)
    .getByRole('button', { name: /^Scenarios/ })
    .click();
const expectProgress = (page, id, state) =>
  expect(card(page, id).locator('[data-progress]')).toHaveAttribute('data-progress', state);

async function rehearse(page, project, workflow) {
  const opened = await project.open(workflow);
  await button(page.getByRole('banner'), 'Rehearse').click();
  return { ...opened, scenarios: `.runsheet/tests/${workflow.name}.yml` };
}

async function saveAs(page, name) {
  await textbox(page.getByRole('dialog'), 'Name').fill(name);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
}

const LOOP = marked(
  workflowOf(
    'start>write write>check check.no>fix fix>write check.yes>end',
    [
      step('write', 'prompt', { prompt: 'Write about {{inputs.topic}}.' }),
      decision('check'),
      step('fix', 'prompt', { prompt: 'Mend {{steps.write}}.' }),
    ],
    { inputs: [{ name: 'topic', required: true }] },
  ),
  { c3: { maxIterations: 2 } },
);

test('a loop is rehearsed by keyboard and saved, and fails once the workflow breaks', async ({ page, project }) => {
  const { scenarios } = await rehearse(page, project, LOOP);
  async function enter(field, text) {
    await expect(field).toBeFocused();
    await page.keyboard.type(text);
    await page.keyboard.press('Enter');
  }
  const result = (name) => textbox(turn(page, name), 'Result');
  await enter(textbox(panel(page), 'topic'), 'owls');
  await expect(turn(page, 'write')).toContainText('Write about owls.');
  await enter(result('write'), 'a draft');
  await expect(turn(page, 'check')).toContainText('The answer is yes');
  await enter(button(panel(page), 'yes'), '');
  await expect(panel(page)).toContainText('The run would complete.');

  await page.keyboard.press('Alt+ArrowUp');
  await expect(button(panel(page), 'yes')).toBeFocused();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(turn(page, 'fix')).toContainText('Mend a draft.');
  await expectProgress(page, 'check', 'done');
  await expectProgress(page, 'fix', 'upNext');
  await expect(page.locator('[data-taken]')).toHaveCount(3);
  await expectAccessibleInBothThemes(page);

  await press(page, 'Edit this step');
  await textbox(inspector(page), 'Prompt').fill('Polish {{steps.write}}.');
  await expect(turn(page, 'fix')).toContainText('Polish a draft.');
  await press(page, 'Succeed');
  await enter(result('write'), 'a better one');
  await enter(button(panel(page), 'yes'), '');
  await enter(button(panel(page), 'Save as scenario'), '');
  await saveAs(page, 'One more round');
  expect(project.read(scenarios)).toContain('path: [write, check, fix, write, check]');
  expect(existsSync(join(project.root, '.runsheet/runs'))).toBe(false);

  await openScenarios(page);
  await expect(row(page, 'One more round').getByRole('img', { name: 'Passes' })).toBeVisible();
  await card(page, 'fix').click();
  await page.keyboard.press('d');
  await expect(row(page, 'One more round')).toContainText('After "check" the run goes to "write", not to "fix".');
  await expect(card(page, 'check').getByText('Differs')).toBeVisible();
  await expect(page.locator('[data-differs]')).toHaveCount(1);
  await expectAccessibleInBothThemes(page);
  await press(page, 'One more round');
  await expect(turn(page, 'check')).toBeVisible();
  await expect(panel(page).getByRole('alert')).toContainText('Expectedwrite → check → fix → write → check');
  await expect(panel(page).locator('mark')).toHaveText(['fix', 'write']);
  await expectAccessibleInBothThemes(page);
});

test('an earlier answer is changed, later ones are replayed, and a limit ends the loop', async ({ page, project }) => {
  await rehearse(page, project, { ...LOOP, inputs: [{ name: 'topic', default: 'owls' }] });
  await press(page, 'Begin');
  await press(page, 'Run to…');
  await page.getByRole('menuitem', { name: 'fix' }).click();
  await expect(turn(page, 'fix')).toContainText('No value yet: {{steps.write}}');
  await button(trail(page), 'write').click();
  await textbox(panel(page), 'Result').fill('a draft');
  await press(page, 'Succeed');
  await press(page, 'Replay');
  await expect(turn(page, 'fix')).toContainText('Mend a draft.');
  for (const name of ['Succeed', 'Succeed', 'no', 'Succeed', 'Succeed', 'no']) await press(page, name);
  await expect(panel(page)).toContainText('The run would fail.');
});

test('parallel paths, a question, and nested and parallel lists are rehearsed', async ({ page, project }) => {
  const options = ['web', 'api'].map((label) => ({ id: label, label }));
  const nodes = [
    step('read', 'prompt', { prompt: 'Read $ARGUMENTS.' }),
    step('areas', 'askUserQuestion', { questionText: 'Which areas?', multiSelect: true, options }),
    step('outer', 'forEach', { items: '{{steps.areas}}' }),
    step('files', 'forEach', { items: 'The files of {{steps.outer.item}}', parallel: true }),
    step('review', 'subAgent', { prompt: 'Review {{steps.outer.item}}/{{steps.files.item}}.' }),
  ];
  const wires = `start>read start>areas read>outer areas>outer outer.each>files files.each>review review>files
    files.done>outer outer.done>end`;
  const { scenarios } = await rehearse(page, project, workflowOf(wires, nodes));
  await textbox(panel(page), '$ARGUMENTS').fill('the $& notes');
  await expect(turn(page, 'read').locator('pre')).toHaveText('Read the $& notes.');
  await expectAccessibleInBothThemes(page);
  await press(page, 'areas');
  await textbox(panel(page), 'Answer').fill('web\napi');
  await press(page, 'Succeed');
  await button(turn(page, 'read'), 'Succeed').click();
  await textbox(panel(page), 'Items').fill('a.ts\nb.ts');
  await press(page, 'Succeed');
  await press(page, 'Succeed');
  await expect(turn(page, 'review')).toContainText(/In parallel.*Item 2 of 2.*Review web\/b\.ts\./s);
  await press(page, 'Succeed');
  await expect(turn(page, 'files')).toContainText('The files of api');
  await press(page, 'Succeed');
  await press(page, 'Save as scenario');
  await saveAs(page, 'Two areas');
  await expect(panel(page)).toContainText('The saved scenario “Two areas” passes.');
  expect(project.read(scenarios)).toContain('path: [areas, read, outer, files, review, review, files]');
});

test('coverage shows on the canvas, the rest is added, and the list follows the file', async ({ page, project }) => {
  const workflow = { ...LOOP, nodes: [...LOOP.nodes, step('stray', 'prompt', {}, { position: { x: 0, y: 400 } })] };
  const { scenarios } = await rehearse(page, project, workflow);
  await openScenarios(page);
  await expect(panel(page)).toContainText('No scenarios yet');
  project.write(scenarios, 'scenarios:\n  - name: At once\n    step: {}\n');
  await expect(panel(page).getByRole('alert')).toContainText(`${scenarios}: At line 3`);
  const text =
    '# Ours\nscenarios:\n  - name: At once\n    inputs: { topic: owls }\n    steps:\n      check: [{ branch: "yes" }]\n';
  project.write(scenarios, text);
  await expectProgress(page, 'fix', 'missed');
  await expectProgress(page, 'check', 'partly');
  await expect(page.locator('[data-missed]')).toHaveCount(1);
  await expectAccessibleInBothThemes(page);

  await press(page, 'Add scenarios for the rest');
  await expectProgress(page, 'fix', 'covered');
  await expect(panel(page).getByRole('list', { name: 'The search found no run that takes' })).toHaveText(
    'the step "stray"',
  );
  const whole = project.read(scenarios);
  await button(row(page, 'At once'), 'Delete scenario').click();
  await expect(row(page, 'At once')).toBeHidden();
  await button(page.getByRole('region', { name: 'Notifications' }), 'Undo').click();
  await expect(row(page, 'At once')).toBeVisible();
  expect(project.read(scenarios)).toBe(whole);

  await card(page, 'check').click();
  await textbox(inspector(page), 'Name').fill('judge');
  await page.keyboard.press('Tab');
  await expect.poll(() => project.read(scenarios)).toContain('judge: [');
  await expect(panel(page).getByRole('img', { name: 'Fails' })).toHaveCount(0);
});

test('a scenario that fails covers nothing', async ({ page, project }) => {
  const { scenarios } = await rehearse(
    page,
    project,
    workflowOf('start>a a>end', [step('a', 'prompt', { prompt: 'Work.' })]),
  );
  await openScenarios(page);
  await expect(panel(page)).toContainText('No scenarios yet');
  const expecting = (status) => `scenarios:\n  - name: Plain\n    expect: { status: ${status} }\n`;
  const coverage = panel(page).getByRole('region', { name: 'Coverage' });
  project.write(scenarios, expecting('completed'));
  await expect(coverage).toContainText('1 of 1');
  project.write(scenarios, expecting('failed'));
  await expect(coverage).toContainText('0 of 1');
  await expect(coverage).toContainText('Scenarios that fail do not count.');
});

test('a command, a call and a hook run for real only when asked, and are saved masked', async ({ page, project }) => {
  // It becomes a token only when it is filled in, since a workflow may not hold one.
  const token = `ghp_{{steps.plan.word}}${'a1B2'.repeat(8)}`;
  const command = { command: 'echo "$WORD"; echo > ran.txt', env: { WORD: 'got {{steps.plan.word}}' }, required: true };
  const echo = {
    serverId: 'everything',
    mode: 'detailed',
    toolName: 'echo',
    parameterValues: { message: `{{steps.sh}} ${token}` },
  };
  const outputs = [
    { name: 'word', type: 'string' },
    { name: 'count', type: 'number' },
  ];
  const nodes = [step('plan', 'prompt', {}, { outputs }), step('sh', 'shell', command), step('say', 'mcp', echo)];
  await defineTrusted(project, { everything: realServer('everything') });
  const workflow = workflowOf('start>plan plan>sh sh>say say>end', nodes, {
    mcpHooks: [hookOn('say', 'audit', '{{step.name}}')],
  });
  const { scenarios } = await rehearse(page, project, workflow);
  async function runForReal(label, sample) {
    await press(page, 'Run for real');
    await button(page.getByRole('dialog'), 'Run').click();
    await expect(page.getByRole('dialog').getByRole('status')).toContainText(/Passed|Succeeded/);
    await button(page.getByRole('dialog'), 'Done').click();
    await expect(textbox(panel(page), label)).toHaveValue(sample);
  }

  await panel(page).getByText('If the agent stops early').click();
  await press(page, 'Try to stop here');
  await expect(panel(page)).toContainText('The guard refuses the stop.');
  await textbox(panel(page), 'word').fill('cake');
  await textbox(panel(page), 'count').fill('many');
  await press(page, 'Succeed');
  await expect(panel(page).getByRole('alert')).toContainText('"count" must be a number');
  await expectAccessibleInBothThemes(page);
  await textbox(panel(page), 'count').fill('2');
  await press(page, 'Succeed');

  await expect(turn(page, 'sh')).toContainText('WORD="got cake"');
  expect(existsSync(join(project.root, 'ran.txt'))).toBe(false);
  await runForReal('Output', 'got cake');
  await press(page, 'Pass');
  await runForReal('Result', 'Echo: got cake ••••');
  await press(page, 'Succeed');
  await runForReal('What the tool returns', 'Echo: say');
  await press(page, 'Pass');
  await press(page, 'Save as scenario');
  await saveAs(page, 'For real');
  expect(project.read(scenarios)).toContain('Echo: got cake ••••');
  await expect(panel(page)).toContainText('The saved scenario “For real” passes.');
});

test('a scenario that names a deleted step is opened, replayed and saved again', async ({ page, project }) => {
  const { scenarios } = await rehearse(page, project, workflowOf('start>a a>b b>c c>end'));
  project.write(
    scenarios,
    'scenarios:\n  - name: All\n    steps: {b: {output: x}, c: {output: kept}}\n    expect: {path: [a, b, c]}\n',
  );
  await openScenarios(page);
  await card(page, 'b').click();
  await page.keyboard.press('Delete');
  await expect(row(page, 'All')).toContainText('At line 3: There is no step "b".');
  for (const name of ['All', 'Replay', 'Save as scenario']) await press(page, name);
  await saveAs(page, 'All');
  await expect(panel(page)).toContainText('The saved scenario “All” passes.');
  expect(project.read(scenarios)).toContain('kept');
});

test('a past run is saved as a scenario', async ({ page, project }) => {
  const workflow = workflowOf('start>check check.yes>end check.no>fix fix>end', [decision('check')], {
    tracking: true,
  });
  await install(project, workflow);
  await sessionOf(project).walk('start', 'check --branch no', 'fix');
  await project.open(workflow);
  await button(page.getByRole('banner'), 'Run').click();
  await button(page, 'History').click();
  await page.getByRole('button', { name: /Completed/ }).click();
  await button(page, 'Save as scenario').click();
  await saveAs(page, 'As it went');
  await button(page, 'Show').click();
  await expect(row(page, 'As it went').getByRole('img', { name: 'Passes' })).toBeVisible();
  await expectProgress(page, 'fix', 'covered');
});

test('answers survive renames, a check runs again, and a second scenario is a new one', async ({ page, project }) => {
  const nodes = [
    step('lint', 'shell', { command: 'make lint', required: true, recheck: true }),
    step('plan', 'prompt', {}, { outputs: [{ name: 'word', type: 'string' }] }),
    step('say', 'prompt', { prompt: 'Say {{steps.plan.word}}.' }),
  ];
  const { scenarios } = await rehearse(page, project, workflowOf('start>lint lint>plan plan>say say>end', nodes));
  await press(page, 'Pass');
  await textbox(panel(page), 'word').fill('cake');
  await panel(page).getByLabel('It changes files').check();
  await press(page, 'Succeed');
  await card(page, 'plan').click();
  await inspector(page).locator('input[value="word"]').fill('food');
  await page.keyboard.press('Tab');
  await expect(trail(page).nth(1)).toContainText('{"food":"cake"}');
  await expect(turn(page, 'say')).toContainText('Say cake.');
  await press(page, 'Succeed');
  await expect(turn(page, 'lint')).toContainText('Again, since files changed');
  await press(page, 'Pass');
  await press(page, 'Save as scenario');
  await saveAs(page, 'Stays clean');

  for (const name of ['Step back', 'Fail', 'Save as scenario']) await press(page, name);
  await expect(textbox(page.getByRole('dialog'), 'Name')).toHaveValue('');
  await saveAs(page, 'Breaks lint');
  await openScenarios(page);
  await expect(panel(page)).toContainText('2 of 2 pass');

  await card(page, 'plan').click();
  await inspector(page).locator('input[value="food"]').fill('dish');
  await page.keyboard.press('Tab');
  await expect.poll(() => project.read(scenarios)).toContain('dish: cake');
  await button(page.getByRole('banner'), 'Undo').click();
  await expect.poll(() => project.read(scenarios)).toContain('food: cake');

  await card(page, 'say').click();
  await textbox(inspector(page), 'Prompt').fill('Say {{steps.gone}}.');
  await expect(panel(page)).toContainText('0 of 2 pass');
  for (const name of ['Stays clean', 'Breaks lint']) await button(row(page, name), 'Delete scenario').click();
  await expect(panel(page)).toContainText('No scenarios yet');
  expect(project.exists(scenarios)).toBe(false);
});

test('Save as scenario asks before it discards a typed name', async ({ page, project }) => {
  await rehearse(page, project, workflowOf('start>a a>end'));
  for (const name of ['Succeed', 'Save as scenario']) await press(page, name);
  await textbox(page.getByRole('dialog'), 'Name').fill('Typed');
  await page.keyboard.press('Escape');
  await button(page.getByRole('alertdialog'), 'Discard').click();
  await expect(page.getByRole('dialog')).toBeHidden();
});
