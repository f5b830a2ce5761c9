import { decision, step, workflowOf } from '../test/support/workflows.ts';
import { canvas, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

const LONG = '# Review\n\nRead **all** of {{steps.plan}}, and run `npm test`.';
const sample = () => workflowOf('review>end plan>review start>plan', [step('review', 'prompt', { prompt: LONG })]);
const card = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
const promptOf = (workflow, id) => workflow.nodes.find((node) => node.id === id).data.prompt;

test('the inspector is resized, and a prompt is edited in the large editor', async ({ page, project }) => {
  const { saved } = await project.open(sample());
  await card(page, 'review').click();
  await page.getByRole('separator', { name: 'Width of the inspector' }).hover();
  await page.mouse.down();
  await page.mouse.move(940, 400, { steps: 2 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await inspector(page).boundingBox()).x)).toBe(941);

  await inspector(page).getByRole('button', { name: 'Enlarge' }).click();
  const dialog = page.getByRole('dialog', { name: 'Prompt' });
  await expect(dialog.locator('.cm-variable')).toHaveText('{{steps.plan}}');
  await expect(dialog).toContainText(/About \d+ tokens/);
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.type(' See {{pl');
  await page.getByRole('option', { name: /steps\.plan/ }).click();
  await expect.poll(() => promptOf(saved(), 'review')).toBe(`${LONG} See {{steps.plan}}`);

  await page.keyboard.press('ControlOrMeta+f');
  await page.keyboard.type('all');
  await expect(dialog.locator('.cm-searchMatch')).toHaveText('all');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(dialog.locator('.cm-search')).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(dialog).toHaveCount(0);
});

test('a widened inspector leaves room for the canvas beside a panel', async ({ page, project }) => {
  await page.setViewportSize({ width: 1920, height: 900 });
  await page.addInitScript(() => localStorage.setItem('runsheet.inspectorWidth', '900'));
  await project.open(sample());
  await card(page, 'plan').click();
  await page.keyboard.press('o');
  await expect(page.getByRole('searchbox')).toBeFocused();
  expect((await canvas(page).boundingBox()).width).toBeGreaterThanOrEqual(960);
  const { width } = await inspector(page).boundingBox();
  await page.getByRole('separator', { name: 'Width of the inspector' }).press('ArrowRight');
  expect((await inspector(page).boundingBox()).width).toBeCloseTo(width - 40, 0);
});

/** Keeps a part of the editor from loading, until the returned function is called. */
async function holdBack(page, part) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(`**/${part}-*.js`, (route) => released.then(() => route.continue()));
  return release;
}

test('the large editor continues at the cursor, completes as the small field does, and follows the file', async ({
  page,
  project,
}) => {
  const { saved, file } = await project.open(sample());
  const expectPrompt = (text) => expect.poll(() => promptOf(saved(), 'review')).toBe(text);
  const release = await holdBack(page, 'LargeEditor');
  await card(page, 'review').click();
  await inspector(page).getByRole('textbox', { name: 'Prompt' }).fill('See {{ steps.an }}.');
  for (const _ of 'an }}.') await page.keyboard.press('ArrowLeft');
  await inspector(page).getByRole('button', { name: 'Enlarge' }).click();
  await page.keyboard.type('p');
  release();
  await expect(page.locator('.cm-content')).toBeFocused();
  await page.keyboard.type('l');
  await expect(page.getByRole('dialog').getByRole('option')).toHaveCount(1);
  await page.keyboard.press('Tab');
  await expectPrompt('See {{steps.plan}}.');

  project.write(file, JSON.parse(JSON.stringify(saved()).replace('plan}}.', 'plan}}. From disk.')));
  await expect(page.locator('.cm-content')).toContainText('From disk.');
  await page.keyboard.type(' now');
  await expectPrompt('See {{steps.plan}} now. From disk.');
  await page.keyboard.press('ControlOrMeta+z');
  await page.keyboard.press('ControlOrMeta+z');
  await expectPrompt('See {{ steps.plan }}. From disk.');
});

test('letters typed while the outline loads run no commands', async ({ page, project }) => {
  const release = await holdBack(page, 'OutlinePanel');
  await project.open(sample());
  await page.keyboard.press('ControlOrMeta+Shift+f');
  await page.keyboard.type('all');
  release();
  await expect(page.getByRole('searchbox')).toBeFocused();
  await expect(page.getByRole('dialog')).toHaveCount(0);

  await page.getByRole('button', { name: 'Close outline' }).click();
  await page.keyboard.press('Escape');
  await page.keyboard.press('o');
  await page.keyboard.type('do', { delay: 50 });
  await expect(page.getByRole('searchbox')).toHaveValue('do');
});

test('the outline keeps a text that is emptied, and names sub-flows', async ({ page, project }) => {
  const { nodes, connections } = workflowOf('start>inner inner>end');
  const steps = [decision('if'), step('sub', 'subAgentFlow', { subAgentFlowId: 'f' })];
  const subAgentFlows = [{ id: 'f', name: 'counting', nodes, connections }];
  const { saved } = await project.open(workflowOf('start>if if.yes>sub sub>end if.no>end', steps, { subAgentFlows }));
  await page.keyboard.press('o');
  await expect(page.getByRole('group', { name: '2. sub' })).toContainText('Runs the sub-flow counting');
  await page.getByRole('textbox', { name: 'no: condition' }).fill('');
  await page.keyboard.type('All else');
  await expect.poll(() => saved().nodes[1].data.branches[1].condition).toBe('All else');

  await page.getByRole('searchbox').fill('Does');
  await page.getByLabel('Replace with').fill('Count');
  await page.getByRole('searchbox').fill('');
  await page.keyboard.type('Do');
  await page.getByRole('button', { name: 'Replace in counting · inner · Prompt' }).click();
  await expect.poll(() => promptOf(saved().subAgentFlows[0], 'inner')).toBe('Count inner.');
});

test('the outline gives a rule in words, and a card leaves out the marks of markdown', async ({ page, project }) => {
  const branches = [
    { id: 'yes', label: 'Bug', rule: { value: '{{steps.read}}', is: 'equals', to: 'bug' } },
    { id: 'no', label: 'Other', condition: '' },
  ];
  const steps = [
    step('read', 'prompt', { prompt: '## Read\nSay **what** is in src/**.' }),
    step('if', 'ifElse', { branches }),
  ];
  await project.open(workflowOf('start>read read>if if.yes>fix fix>end if.no>end', steps));
  await expect(card(page, 'read')).toContainText('Read Say what is in src/**.');
  await page.keyboard.press('o');
  const section = page.getByRole('group', { name: '2. if' });
  await expect(section).toContainText('Bug ({{steps.read}} is "bug") → step 3');
  await expect(section.getByRole('textbox')).toHaveCount(1);
});

test('the outline is edited in step with the canvas, and replaces in all steps', async ({ page, project }) => {
  const { saved } = await project.open(sample());
  await page.keyboard.press('o');
  const outline = page.getByRole('complementary', { name: 'Outline' });
  await expect(outline.getByRole('group').first()).toHaveAccessibleName('1. plan');
  await outline.getByRole('group', { name: '1. plan' }).getByLabel('Prompt').fill('Make a plan.');
  await expect(card(page, 'plan').locator('[data-highlighted]')).toContainText('Make a plan.');
  await expect(page.locator('[data-lit]')).toHaveCount(0);
  await card(page, 'plan').click();
  await expect(page.locator('[data-lit]')).toHaveCount(2);
  await expect(outline.getByRole('group', { name: '1. plan' })).toHaveAttribute('aria-current', 'true');
  await expectAccessible(page);

  await page.keyboard.press('ControlOrMeta+Shift+f');
  await expect(outline.getByRole('searchbox')).toBeFocused();
  await page.keyboard.type('plan');
  await expect(outline.getByRole('status')).toHaveText('1 match');
  await outline.getByLabel('Replace with').fill('list');
  await outline.getByRole('button', { name: 'Replace all' }).click();
  await expect.poll(() => ['plan', 'review'].map((id) => promptOf(saved(), id))).toEqual(['Make a list.', LONG]);
});
