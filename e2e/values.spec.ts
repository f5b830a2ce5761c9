import { execFileSync } from 'node:child_process';
import { realServer } from '../test/support/sandbox.ts';
import { card } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { actionOf, button, chainOf, defineTrusted, liveTools, textbox, wizard } from './support/mcp.ts';

async function everything(project) {
  await defineTrusted(project, { everything: realServer('everything') });
  return liveTools(project, 'everything');
}

test('an export warns of known drift, and claims no more than the cards do', async ({ page, project }) => {
  const { echo } = await everything(project);
  const { file, saved } = await project.open(
    chainOf({
      gone: actionOf('everything', { ...echo, name: 'shout' }, { message: 'hi' }),
      old: actionOf('everything', { ...echo, inputSchema: { type: 'object' } }),
    }),
  );
  await expect(card(page, 'gone')).toContainText('Tool missing');
  await button(page, 'Export').click();
  await expect(page.getByRole('button', { name: /^gone: The server no longer has the tool "shout"/ })).toBeVisible();
  await expect(page.getByText('Validation status: missing')).toBeVisible();
  await button(page, 'Write to project').click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Write/ })
    .click();
  await expect.poll(() => saved().nodes[1].data.staleTools).toEqual(['shout']);

  const skill = project.read(`.claude/skills/${saved().name}/SKILL.md`);
  expect(skill.match(/(?<=Validation status: )\w+/g)).toEqual(['missing', 'invalid']);
  expect(/^allowed-tools:.*/m.exec(skill)[0]).not.toContain('shout');
  expect((await project.run(['export', file, '--check'])).code).toBe(0);
});

test('cancelling a change of mode leaves the step as it was', async ({ page, project }) => {
  const { echo } = await everything(project);
  await project.open(chainOf({ say: actionOf('everything', echo, { message: 'hi' }) }));
  await card(page, 'say').click();
  await page.getByLabel('Mode', { exact: true }).selectOption('Natural-language parameters');
  await button(page, 'Continue').click();
  await textbox(page, 'Describe the arguments').fill('Half a thought');
  await page.keyboard.press('Escape');
  await button(page, 'Discard').click();
  await expect(wizard(page)).toBeHidden();
  await expect(card(page, 'say')).toContainText(/Detailed.*Valid/);
});

test('Fire once has the hook’s timeout and rule, and asks only for what Runsheet cannot know', async ({
  page,
  project,
}) => {
  const { echo } = await everything(project);
  execFileSync('git', ['init', '--initial-branch=trunk'], { cwd: project.root, env: project.env });
  const message = '{{workflow.name}} {{step.name}} {{git.branch}} {{steps.say}}';
  const action = actionOf('everything', echo, { message });
  const when = { event: 'afterStep', nodeId: 'say' };
  const rule = { value: '{{result}}', is: 'contains', to: 'trunk done' };
  const hook = {
    id: 'h',
    name: 'Announce',
    enabled: true,
    required: false,
    when,
    action,
    timeoutSeconds: 90,
    expect: rule,
  };
  const { saved } = await project.open(
    chainOf({ say: actionOf('everything', echo, { message: 'hi' }) }, { mcpHooks: [hook] }),
  );
  await page.getByRole('button', { name: /^Hooks/ }).click();
  await button(page, 'Fire once').click();
  await expect(page.getByLabel('Timeout in seconds')).toHaveValue('90');
  await expect(page.getByText(/^Sample for/)).toHaveText(['Sample for {{steps.say}}']);
  await textbox(page, 'Sample for {{steps.say}}').fill('done');
  await button(page.getByRole('dialog'), 'Run').click();
  await expect(page.getByText(`Echo: ${saved().name} say trunk done`)).toBeVisible();
  await expect(page.getByText('The hook would pass')).toBeVisible();
  await textbox(page, 'Sample for {{steps.say}}').fill('broken');
  await button(page.getByRole('dialog'), 'Run').click();
  await expect(page.getByText(/^The hook would fail.*trunk broken/)).toBeVisible();
});
