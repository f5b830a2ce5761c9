import { installFakeClaude, report, say } from '../test/support/fake-claude.ts';
import { realServer } from '../test/support/sandbox.ts';
import { drag, dragFromPalette, onWire, port } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

test('the steps of docs/first-workflow.md give a sound skill', async ({ page, project }) => {
  test.slow();
  const press = (name) => button(page, name).last().click();
  const field = (name) => textbox(page, name);
  const fromPalette = (name) => button(page.getByRole('navigation', { name: 'Steps to add' }), name).click();
  const file = '.runsheet/workflows/triage.json';
  const ofKind = (kind) => page.locator(`[data-kind=${kind}]`);
  project.write('bugs/crash.md', 'Saving with an empty name crashes the app.');
  await page.goto((await project.serve()).url);
  await press('Blank workflow');

  await press('Workflow settings');
  await field('Name').fill('triage');
  await field('Description').fill('Triages a bug report');
  await press('Add input');
  await field('Input name').fill('report');
  await press('Done');

  await fromPalette('MCP tool');
  await press('Next');
  await press('Add a server');
  const { command, args } = realServer('filesystem', '.');
  await field('Name').last().fill('files');
  await field('Command').fill([command, ...args].map((word) => `"${word}"`).join(' '));
  await press('Add and start');
  await expect(page.getByRole('dialog').getByText('Available', { exact: true })).toBeVisible();
  await press('Next');
  await page.getByRole('radio', { name: /^read_text_file/ }).click();
  await press('Next');
  await page.getByRole('textbox', { name: /^path/ }).pressSequentially('{{');
  await page.getByRole('option', { name: 'inputs.report' }).click();
  await press('Try it');
  await field('Sample for {{inputs.report}}').fill('bugs/crash.md');
  await button(page.getByRole('dialog'), 'Run').click();
  await expect(page.getByText('Saving with an empty name crashes the app.').first()).toBeVisible();
  await press('Done');
  await press('Finish');
  await field('Title').fill('Read report');

  await fromPalette('If / else');
  await field('What to look at').fill('{{steps.read-report}}');
  await field('Condition').first().fill('It says how to reproduce the bug');
  await fromPalette('Prompt');
  await field('Prompt').fill('Draft a reply that asks for what is missing.');
  await press('Show everything');
  await drag(page, port(ofKind('prompt')), ofKind('end'));
  await expect.poll(() => project.readJson(file).connections.length).toBe(5);
  const { nodes, connections } = project.readJson(file);
  const yes = nodes.find(({ type }) => type === 'ifElse').data.branches[0].id;
  await dragFromPalette(page, 'Sub-agent', await onWire(page, connections.find((wire) => wire.fromPort === yes).id));
  await field('Task').fill('Find the code behind {{steps.read-report}}, and name the likely cause.');

  await press('Rehearse');
  const rehearsal = page.getByRole('complementary', { name: 'Rehearse' });
  await field('report').fill('bugs/crash.md');
  await press('Begin');
  await expect(rehearsal).toContainText('bugs/crash.md');
  await textbox(rehearsal, 'Result').fill('It crashes');
  await press('Succeed');
  await button(rehearsal, 'Yes').click();
  await expect(rehearsal).toContainText('Find the code behind It crashes');
  for (const name of ['Step back', 'No', 'Succeed', 'Save as scenario']) await button(rehearsal, name).click();
  await textbox(page.getByRole('dialog'), 'Name').fill('A vague report');
  await press('Save');
  await press('Scenarios');
  await expect(ofKind('subAgent')).toContainText('Not covered');
  await press('Add scenarios for the rest');
  await expect(rehearsal).toContainText('2 of 2 pass');
  expect((await project.run(['test'])).code).toBe(0);

  await press('Export');
  await press('Write to project');
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Write/ })
    .click();
  await expect(page.getByText('Run /triage in Claude Code')).toBeVisible();
  await expect.poll(async () => (await project.run(['validate', file])).stdout).toBe(`${file}: no problems\n`);
  expect(project.read('.claude/skills/triage/SKILL.md')).toMatch(/mcp__files__read_text_file.*how to reproduce/s);
  expect((await project.run(['export', file, '--check'])).code).toBe(0);

  const [branch, subAgent] = ['ifElse', 'subAgent'].map(
    (kind) => project.readJson(file).nodes.find(({ type }) => type === kind).name,
  );
  const reports = ['start', 'read-report --output Crashes', `${branch} --branch Yes`, subAgent];
  installFakeClaude(project, [...reports.map(report), say('The cause is in main.ts.')]);
  await press('Run');
  const run = page.getByRole('complementary', { name: 'Run', exact: true });
  await textbox(run, 'report').fill('bugs/crash.md');
  await button(run, 'Run').click();
  await expect(run).toContainText(/Completed.*The cause is in main\.ts/s, { timeout: 30_000 });
});
