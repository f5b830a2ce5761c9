import { realServer } from '../test/support/sandbox.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

const BOTH = 'Implement product listing UI with Supabase database';
const BROWSER_CHECKS = ['ui-validation', 'console-check', 'network-check'];

const panel = (page) => page.getByRole('complementary', { name: 'Policy' });
const button = (owner, name) => owner.getByRole('button', { name, exact: true });
const phase = (page, name) => panel(page).getByRole('region', { name: `Phase ${name}` });
const hookCard = (page, name) =>
  panel(page)
    .getByRole('listitem')
    .filter({ has: page.getByLabel(name, { exact: true }) });
const placed = ({ mcpHooks = [] }) => mcpHooks.map(({ when, name }) => `${when.nodeId} ${name}`);

const phased = () =>
  workflowOf('start>build build>check check>end', [
    step('build', 'prompt', {}, { phase: 'execute' }),
    step('check', 'prompt', {}, { phase: 'validate' }),
  ]);

async function review(page, task) {
  await button(page, 'Hooks').click();
  await button(page, 'Policy').click();
  await expect(panel(page).getByLabel('Task')).toBeFocused();
  await panel(page).getByLabel('Task').fill(task);
}

test('goes from a task, through the review, to an export that holds the required hooks', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await button(page, 'Build a feature').click();
  await review(page, '');
  await expect(panel(page).getByRole('region', { name: 'Policies' })).toContainText('Policy 12.2');
  await expectAccessible(page);
  const saved = () => project.readJson('.runsheet/workflows/feature.json');
  const before = saved();

  await page.keyboard.type(BOTH);
  await expect(panel(page).getByRole('region', { name: 'Analysis' })).toContainText(
    /feature-development.*medium.*ui, database, supabase/,
  );
  await expect(phase(page, 'validate').getByRole('listitem')).toHaveCount(4);
  await expect(hookCard(page, 'security-audit')).toContainText('Policy 12.1');
  await expect(panel(page).getByLabel('security-audit')).toBeDisabled();
  await expect(card(page, 'implement')).toContainText('+2 proposed');
  await expect(card(page, 'try-it')).toContainText('+4 proposed');
  await expect(panel(page)).toContainText('The server supabase is not configured');
  await expectAccessible(page);
  expect(saved()).toEqual(before);

  await button(page, 'Skip optional').click();
  await expect(card(page, 'implement')).toContainText('+1 proposed');
  await button(page, 'Apply 5 hooks').click();
  const required = ['database-migration', ...BROWSER_CHECKS, 'security-audit'];
  await expect
    .poll(() =>
      saved()
        .mcpHooks?.map(({ name }) => name)
        .sort(),
    )
    .toEqual(required.toSorted());
  await expect(button(page, 'Apply')).toBeDisabled();
  await expect(page.getByText('proposed')).toHaveCount(0);

  await button(page, 'Undo').click();
  await expect.poll(saved).toEqual(before);
  await button(page, 'Redo').click();

  await button(page, 'Export').click();
  await button(page, 'Write to project').click();
  await button(page.getByRole('dialog'), 'Write 5 files').click();
  await expect(page.getByText('Exported. Run /feature in Claude Code.')).toBeVisible();
  const { hooks } = project.readJson('.claude/skills/feature/runsheet-plan.json');
  expect(hooks.flatMap((hook) => (hook.required ? hook.name : [])).sort()).toEqual(required.toSorted());
  const skill = project.read('.claude/skills/feature/SKILL.md');
  for (const text of [
    ...required.map((name) => `${name} (required)`),
    'runsheet hook Stop',
    'mcp__supabase__get_advisors',
    'mcp__chrome-devtools__take_snapshot',
  ]) {
    expect(skill).toContain(text);
  }
});

test('customises: a skipped hook, an added one, a parameter and another server', async ({ page, project }) => {
  project.write('.mcp.json', { mcpServers: { memory: realServer('memory') } });
  const { saved } = await project.open(phased());
  await review(page, 'create migration add_users_table');
  await panel(page).getByLabel('type-generation').uncheck();
  await button(page, 'Add a plugin’s hook').click();
  await expectAccessible(page);
  await page.getByRole('menuitem', { name: 'mcp-supabase / performance-audit' }).click();
  await hookCard(page, 'security-audit').getByText('Tools and parameters').click();
  await hookCard(page, 'security-audit').getByLabel('project_id').pressSequentially('shop 1');
  await panel(page).getByLabel('Server for mcp-supabase').selectOption('memory');
  await expect(panel(page)).not.toContainText('not configured');
  await expectAccessible(page);

  await button(page, 'Apply 3 hooks').click();
  await expect
    .poll(() => placed(saved()))
    .toEqual(['build database-migration', 'check performance-audit', 'check security-audit']);
  expect(saved().mcpHooks[2]).toMatchObject({
    inputs: ['project_id: shop 1', 'type: security'],
    action: { serverId: 'memory' },
  });
});

test('asks where a missing phase goes, and keeps the order', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>b b>c c>end'));
  await review(page, 'add a migration');
  const place = (name) => phase(page, name).getByRole('combobox');
  await expect(place('validate')).toBeVisible();
  await expect(button(page, 'Apply')).toBeDisabled();
  await expectAccessible(page);

  await card(page, 'b').click();
  await inspector(page).getByLabel('Phase').fill('validate');
  await expect(place('execute').getByRole('option')).toHaveText([/Choose/, /new step/, 'After “a”', 'After “b”']);
  await place('execute').selectOption({ label: 'Add the phase as a new step' });
  await button(page, 'Apply 3 hooks').click();
  await expect.poll(() => placed(saved())).toContain('phase-execute database-migration');
  expect(saved().connections.map(({ from, to }) => `${from}>${to}`)).toEqual(
    expect.arrayContaining(['a>phase-execute', 'phase-execute>b']),
  );
});

test('losing a mandatory hook is an error, which the panel fixes', async ({ page, project }) => {
  const { saved, file } = await project.open(phased());
  await project.run(['inject', file, '--task', 'a new page', '--write']);
  await expect(card(page, 'check').getByRole('img', { name: /^Hooks/ })).toBeVisible();
  project.write(file, { ...saved(), mcpHooks: saved().mcpHooks.slice(1) });
  await page.getByRole('button', { name: /^Problems/ }).click();
  await expect(page.getByText('error · REQUIRED_CHECK_MISSING')).toBeVisible();

  await review(page, '');
  await button(page, 'Apply 1 hook').click();
  await expect.poll(() => placed(saved()).sort()).toEqual(BROWSER_CHECKS.map((name) => `check ${name}`).sort());
});

test('names a broken manifest, and reads it again once it is fixed', async ({ page, project }) => {
  project.write('.runsheet/plugins/browser.yml', 'name: mcp-chrome-devtools\nmcp_config:\n\tserver_name: browser');
  await project.open(phased());
  await review(page, 'a new page');
  await expect(panel(page).getByRole('alert')).toContainText(
    '.runsheet/plugins/browser.yml: The YAML is broken at line 3',
  );
  await expectAccessible(page);
  project.write('.runsheet/plugins/browser.yml', 'name: mcp-chrome-devtools\nmcp_config:\n  server_name: browser');
  await button(page, 'Read the files again').click();
  await button(page, 'Add browser').click();
  await expect(page.getByRole('dialog', { name: 'Add a server' }).getByLabel('Name')).toHaveValue('browser');
});

test('imports a Nexus workflow, whose phases take hooks', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await button(page, 'Import').click();
  await page.getByLabel('Or paste its text').fill('name: ship\nphases:\n  - id: code\n  - id: validate\n');
  await button(page, 'Import text').click();
  await expect(page.getByRole('dialog', { name: 'Import report' })).toContainText('Nexus phase workflow');
  await button(page, 'Done').click();
  await review(page, 'restyle the buttons');
  await expect(card(page, 'validate')).toContainText('+3 proposed');
});

test('typed parameters are still there after Apply and Undo', async ({ page, project }) => {
  const { saved } = await project.open(phased());
  await review(page, BOTH);
  const hook = hookCard(page, 'database-migration');
  await hook.getByText('Tools and parameters').click();
  await hook.getByRole('textbox').first().fill('typed-here');
  const apply = panel(page).getByRole('button', { name: /^Apply/ });
  await apply.click();
  await expect.poll(() => JSON.stringify(saved())).toContain('typed-here');
  await button(page, 'Undo').first().click();
  await expect.poll(() => placed(saved())).toEqual([]);
  await apply.click();
  await expect.poll(() => JSON.stringify(saved())).toContain('typed-here');
});
