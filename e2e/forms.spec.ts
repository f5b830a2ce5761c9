import { groupNodes } from '../src/workflow/edits/arrange.ts';
import { hookOn, marked, step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector, onWire } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

const dataOf = (workflow, id) => workflow.nodes.find((node) => node.id === id).data;

test('a limit of 0 is refused, and the limit stays', async ({ page, project }) => {
  const looping = marked(workflowOf('start>a a>b b>a b>end'), { c2: { maxIterations: 3 } });
  const { saved } = await project.open(looping);
  const { x, y } = await onWire(page, 'c2');
  await page.mouse.click(x, y);
  const limit = page.getByLabel('Repeat at most');
  await limit.press('End');
  await page.keyboard.press('Backspace');
  await expect.poll(() => saved().connections[2].maxIterations).toBeUndefined();
  await page.keyboard.type('0');
  await expect(inspector(page).getByRole('alert')).toContainText('it stays 3');
  await expect.poll(() => saved().connections[2].maxIterations).toBe(3);
});

test('a rule follows an option whose label is typed anew, past another option’s label', async ({ page, project }) => {
  const options = ['Yes', 'No'].map((label) => ({ id: label, label }));
  const branches = options.map(({ id }) => ({ id, label: id, rule: { value: '{{steps.ask}}', is: 'equals', to: id } }));
  const steps = [
    step('ask', 'askUserQuestion', { questionText: 'Ship?', options }),
    step('if', 'switch', { branches }),
  ];
  const { saved } = await project.open(workflowOf('start>ask ask.Yes>if ask.No>if if.Yes>end if.No>end', steps));
  await card(page, 'ask').click();
  await page.getByLabel('Label of option 1').fill('');
  await page.keyboard.type('No objection');
  await expect.poll(() => dataOf(saved(), 'if').branches.map(({ rule }) => rule.to)).toEqual(['No objection', 'No']);
});

test('pasting a step that was cut from a group names the hook that it has left', async ({ page, project }) => {
  const grouped = groupNodes(workflowOf('start>a a>b b>end'), new Set(['a', 'b']), 'g');
  await project.open({ ...grouped, mcpHooks: [hookOn('g', 'audit', '')] });
  await card(page, 'a').click();
  await page.keyboard.press('ControlOrMeta+x');
  await expect(card(page, 'a')).toBeHidden();
  await page.keyboard.press('ControlOrMeta+v');
  await expect(page.getByText(/The required hook "audit" stays on the group/).first()).toBeVisible();
});
