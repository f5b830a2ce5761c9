import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { button, expectAccessibleInBothThemes, textbox } from './support/mcp.ts';

const flow = (data, envelope?) =>
  workflowOf('start>tests tests>end', [step('tests', 'shell', data, envelope)], {
    tracking: true,
    inputs: [{ name: 'who' }],
  });
const trustButton = (page) => button(inspector(page), 'Trust this command');
const grants = (project) => readdirSync(join(project.home, 'runsheet/trust'));

test('a variable goes into the environment, and what the user typed is trusted once, whole', async ({
  page,
  project,
}) => {
  const { saved, file } = await project.open(flow({}));
  await card(page, 'tests').click();
  await textbox(page, 'Command').pressSequentially('echo {{wh');
  await page.keyboard.press('Enter');
  await page.keyboard.type(' "and {{inputs.who}}"');
  await expect
    .poll(() => saved().nodes[1].data)
    .toEqual({ command: 'echo "$INPUT_WHO" "and ${INPUT_WHO}"', env: { INPUT_WHO: '{{inputs.who}}' } });

  await button(page, 'Try it').click();
  const dialog = page.getByRole('dialog');
  await expect(button(dialog, 'Run')).toBeDisabled();
  await dialog.getByLabel('Sample for {{inputs.who}}').fill('$(exit 3)');
  await button(dialog, 'Run').click();
  await expect(dialog.getByRole('region', { name: 'Output' })).toContainText('$(exit 3) and $(exit 3)');
  await expect(dialog.getByRole('status')).toContainText('Passed');
  await expectAccessibleInBothThemes(page);
  await button(dialog, 'Done').click();

  await expect(trustButton(page)).toBeHidden();
  expect(grants(project)).toHaveLength(1);
  expect((await project.run(['export', file])).stderr).not.toContain('trust');
  await expectAccessibleInBothThemes(page);
});

test('a command is trusted once, whole, also from the large editor and the outline', async ({ page, project }) => {
  const { saved } = await project.open(flow({}));
  await card(page, 'tests').click();
  await button(inspector(page), 'Enlarge').first().click();
  await textbox(page.getByRole('dialog'), 'Command').pressSequentially('echo {{inputs.who}} done');
  await button(page, 'Done').click();
  await expect.poll(() => saved().nodes[1].data.command).toBe('echo "$INPUT_WHO" done');
  await expect.poll(() => grants(project)).toHaveLength(1);

  await page.keyboard.press('ControlOrMeta+Shift+f');
  await textbox(page.getByRole('group', { name: '1. tests' }), 'Command').fill('echo again');
  await page.keyboard.press('Escape');
  await expect.poll(() => grants(project)).toHaveLength(2);
  await expect(trustButton(page)).toBeHidden();
});

test('a command from outside needs trust, which an edit does not give', async ({ page, project }) => {
  const { saved, file } = await project.open(flow({ command: 'echo one' }));
  await card(page, 'tests').click();
  await expect(trustButton(page)).toBeVisible();
  await textbox(page, 'Command').fill('echo two');
  await inspector(page).getByLabel('Required').check();
  await expect.poll(() => saved().nodes[1].data).toEqual({ command: 'echo two', required: true });
  await expect(card(page, 'tests').getByRole('img', { name: 'Required' })).toBeVisible();
  expect((await project.run(['export', file])).stderr).toContain('until you trust');

  await trustButton(page).click();
  await expect(trustButton(page)).toBeHidden();
  await textbox(page, 'Command').focus();
  project.write(file, flow({ command: 'echo three' }));
  await expect(textbox(page, 'Command')).toHaveValue('echo three');
  await textbox(page, 'Title').focus();
  await expect(trustButton(page)).toBeVisible();
  expect(grants(project)).toHaveLength(1);
});

test('a command of an untracked workflow can be trusted too, for Run', async ({ page, project }) => {
  await project.open({ ...flow({ command: 'echo one' }), tracking: undefined });
  await card(page, 'tests').click();
  await expect(inspector(page)).toContainText('In a run from the editor');
  await trustButton(page).click();
  await expect(trustButton(page)).toBeHidden();
  expect(grants(project)).toHaveLength(1);
});

test('Try it says why a command fails, and can stop one', async ({ page, project }) => {
  await project.open(flow({ command: 'echo {}' }, { outputs: [{ name: 'count', type: 'number' }] }));
  await card(page, 'tests').click();
  const dialog = page.getByRole('dialog');
  await button(page, 'Try it').click();
  await button(dialog, 'Run').click();
  await expect(dialog.getByRole('alert')).toContainText('"count" is missing');
  await button(dialog, 'Done').click();

  await textbox(page, 'Command').fill(`node -e "fs.writeFileSync('pid', '' + process.pid); setInterval(() => {}, 99)"`);
  await button(page, 'Try it').click();
  await button(dialog, 'Run').click();
  await expect.poll(() => project.exists('pid') && project.read('pid')).toBeTruthy();
  await button(dialog, 'Stop').click();
  await expect(dialog.getByRole('alert')).toContainText('You stopped it');
  await expect(() => expect(() => process.kill(Number(project.read('pid')), 0)).toThrow()).toPass();
});

test('Try it finds an attached script from the folder of its step', async ({ page, project }) => {
  project.write('scripts/hello.sh', 'echo hello from the script');
  project.write('app/.keep', '');
  const workflow = flow({ command: 'sh "$SCRIPT"', env: { SCRIPT: '{{files.hello}}' }, cwd: 'app' });
  await project.open({ ...workflow, attachments: [{ name: 'hello', path: 'scripts/hello.sh' }] });
  await card(page, 'tests').click();
  await button(page, 'Try it').click();
  const dialog = page.getByRole('dialog');
  await button(dialog, 'Run').click();
  await expect(dialog.getByRole('region', { name: 'Output', exact: true })).toContainText('hello from the script');
});

test('the author chooses whether an older command is repeated, and an end can fail the run', async ({
  page,
  project,
}) => {
  const nodes = [
    step('ship', 'shell', { command: './ship.sh', required: true }),
    step('blocked', 'end', { label: 'Blocked' }),
  ];
  const { saved } = await project.open(
    workflowOf('start>ship ship>end ship.failure>blocked', nodes, { schemaVersion: '1.4.0' }),
  );
  const dataOf = (id) => saved().nodes.find((node) => node.id === id).data;
  await card(page, 'ship').click();
  const question = inspector(page).getByText('Is this command a check');
  await expect(question).toBeVisible();
  await inspector(page).getByLabel('If files change after it passed').selectOption('Never repeat it');
  await expect(question).toBeHidden();
  await expect.poll(() => dataOf('ship')).toEqual({ command: './ship.sh', required: true, recheck: false });

  await card(page, 'blocked').click();
  await inspector(page).getByLabel('Outcome').selectOption('Failure');
  await textbox(page, 'Message').fill('Not shipped.');
  await expect.poll(() => dataOf('blocked')).toEqual({ label: 'Blocked', outcome: 'failure', message: 'Not shipped.' });
  await expect(card(page, 'blocked').getByRole('img', { name: 'Fails the run' })).toBeVisible();
  await expectAccessibleInBothThemes(page);
});
