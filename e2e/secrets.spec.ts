// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { noise, TOKENS } from '../test/secrets/support.ts';
import { realServer } from '../test/support/sandbox.ts';
import { decision, step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, pointAt, test } from './support/fixtures.ts';
import { button, expectAccessibleInBothThemes, textbox } from './support/mcp.ts';
import { downloaded } from './support/static-host.ts';

const TOKEN = TOKENS.github(1);

async function expectNoLink(page) {
  await button(page, 'More').click();
  await page.getByRole('menuitem', { name: 'Copy a link' }).click();
  await expect(page.getByRole('dialog')).toContainText('There is no link while the workflow holds a secret');
  await expect(button(page.getByRole('dialog'), 'Copy')).toBeDisabled();
  await page.keyboard.press('Escape');
}

test('a typed token survives a reload, reaches no file or link, and becomes a variable', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  const prompt = textbox(inspector(page), 'Prompt');
  await card(page, 'a').click();
  await prompt.fill(`Log in with ${TOKEN}.`);
  await expect(inspector(page)).toContainText('This seems to hold a secret');
  await expect.poll(() => saved().nodes[1].data.prompt).toMatch(/^Log in with runsheet-withheld-\w+\.$/);
  await expectNoLink(page);

  await button(page, 'sample').click();
  await page.getByRole('menuitem', { name: 'Download' }).click();
  await expect(page.getByText('Nothing was downloaded.')).toBeVisible();

  await page.reload();
  await card(page, 'a').click();
  await expect(prompt).toHaveValue(`Log in with ${TOKEN}.`);
  await expect(button(inspector(page), 'Not a secret')).toBeVisible();
  await expectAccessibleInBothThemes(page);
  await button(inspector(page), 'Use $GITHUB_TOKEN').click();
  await expect.poll(() => saved().nodes[1].data.prompt).toBe('Log in with $GITHUB_TOKEN.');
  await button(page, 'Undo').first().click();
  await expect(prompt).toHaveValue(`Log in with ${TOKEN}.`);
  await expect.poll(() => saved().nodes[1].data.prompt).toContain('runsheet-withheld-');
});

test('a text that a called workflow uses as a password becomes an input', async ({ page, project }) => {
  const use = step('a', 'shell', { command: 'true', env: { DB_PASSWORD: '{{inputs.word}}' } });
  const block = workflowOf('start>a a>end', [use], { id: 'block', name: 'block', inputs: [{ name: 'word' }] });
  project.write('.runsheet/workflows/block.json', block);
  const call = step('a', 'workflow', { workflow: 'block', inputs: { word: noise(12) } });
  const { saved } = await project.open(workflowOf('start>a a>end', [call]));
  await card(page, 'a').click();
  await button(inspector(page), 'Use an input').click();
  await expect.poll(() => saved().nodes[1].data.inputs).toEqual({ word: '{{inputs.db_password}}' });
});

test('titles and settings warn of a token, and a rescue copy has all the work but the token', async ({
  page,
  project,
}) => {
  const { stop } = await project.open(workflowOf('start>a a>end', [], { inputs: [{ name: 'db_password' }] }));
  const note = (owner) => owner.getByText('This seems to hold a secret');
  await pointAt(page);
  await stop();
  await card(page, 'a').click();
  await textbox(inspector(page), 'Title').fill(`Log in with ${TOKEN}`);
  await expect(note(inspector(page))).toBeVisible();

  await button(page, 'Workflow settings').click();
  const settings = page.getByRole('dialog');
  await textbox(settings, 'Description').fill(`Needs ${TOKEN}`);
  await textbox(settings, 'Default').fill('correcthorse');
  await expect(note(settings)).toHaveCount(2);
  await button(settings, 'Done').click();

  const copy = String(await downloaded(page, button(page, 'Download a copy')));
  expect(copy).toMatch(/Log in with runsheet-withheld-\w{12}"/);
  for (const secret of [TOKEN, 'correcthorse']) expect(copy).not.toContain(secret);
  await expect(page.getByText('a mark in place of each secret').first()).toBeVisible();
});

test('the label of a branch or an option warns of a token', async ({ page, project }) => {
  const options = ['one', 'two'].map((id) => ({ id, label: id, description: '' }));
  const nodes = [decision('pick'), step('ask', 'askUserQuestion', { questionText: 'Which?', options })];
  await project.open(workflowOf('start>pick pick.yes>ask pick.no>end ask.one>end ask.two>end', nodes));
  for (const [id, name] of [
    ['pick', 'branch 1'],
    ['ask', 'option 2'],
  ]) {
    await card(page, id).click();
    await textbox(inspector(page), `Label of ${name}`).fill(`Use ${TOKEN}`);
    await expect(inspector(page).getByRole('group', { name })).toContainText('This seems to hold a secret');
  }
});

test('a step is not named after a title that holds a key', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>prompt prompt>end'));
  const title = textbox(inspector(page), 'Title');
  await card(page, 'prompt').click();
  await title.fill(TOKENS.aws(1));
  await page.keyboard.press('Tab');
  await expect.poll(() => saved().nodes[1].data.label).toContain('runsheet-withheld-');
  await expect(textbox(inspector(page), 'Name')).toHaveValue('prompt');
  await title.fill('Deploy');
  await page.keyboard.press('Tab');
  await expect(textbox(inspector(page), 'Name')).toHaveValue('deploy');
});

test('a value from a config stops the export until it is marked as not secret', async ({ page, project }) => {
  const key = noise(14);
  project.write('../home/.claude.json', { mcpServers: { weather: { command: 'node', env: { API_KEY: key } } } });
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await card(page, 'a').click();
  await textbox(inspector(page), 'Prompt').fill(`Use ${key}.`);
  await expect(inspector(page)).toContainText('a secret that is stored on this computer');
  await expectNoLink(page);
  await button(page, 'Export').click();
  const panel = page.getByRole('complementary', { name: 'Export' });
  await expect(panel).toContainText('a secret that is stored on this computer');
  await expect(panel).not.toContainText(key);
  await panel.getByRole('button', { name: 'a secret that is stored' }).click();
  await button(inspector(page), 'Not a secret').click();
  await expect(inspector(page)).not.toContainText('secret');
  if (await panel.isHidden()) await button(page, 'Export').click();
  await expect(panel).toContainText(`Use ${key}.`);
  await expect.poll(() => saved().nodes[1].data.prompt).toBe(`Use ${key}.`);
});

test('a token that is pasted into a new server stays out of .mcp.json', async ({ page, project }) => {
  await project.open(workflowOf('start>end'));
  await button(page, 'Servers').click();
  await button(page, 'Add a server').click();
  const memory = realServer('memory');
  await textbox(page, 'Name').fill('memory');
  await textbox(page, 'Command').fill(`SERVICE_TOKEN=${TOKEN} "${memory.command}" "${memory.args[0]}"`);
  await textbox(page, 'Environment (optional)').fill('MODE="a b"');
  await textbox(page, 'Folder (optional)').fill('.runsheet');
  await expect(page.getByRole('dialog')).toContainText('The file gets ${SERVICE_TOKEN} in its place');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Add and start').click();
  await expect(page.getByText('Available', { exact: true })).toBeVisible();
  expect(project.readJson('.mcp.json').mcpServers.memory).toEqual({
    ...memory,
    env: { MODE: 'a b', SERVICE_TOKEN: '${SERVICE_TOKEN}' },
    cwd: '.runsheet',
  });
});
