import { KIND_NAMES } from '../src/workflow/kinds/index.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, inspector, selectedCards } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

test('settings are saved, and references follow a renamed input or step', async ({ page, project }) => {
  const uses = step('b', 'prompt', { prompt: 'Use {{steps.a}} for {{inputs.input}}.' });
  const { saved } = await project.open(workflowOf('start>a a>b b>end', [uses]));
  await page.getByRole('button', { name: 'Workflow settings' }).click();
  await page.getByRole('button', { name: 'Add input' }).click();
  await page.keyboard.type('two words');
  await expect(page.getByText('no spaces')).toBeVisible();
  await page.getByLabel('Input name').fill('issue');
  await page.getByLabel('Model').selectOption('haiku');
  await page.getByLabel('Argument hint').fill('[issue]');
  await page.getByLabel('Allowed tools').fill('Read');
  await page.getByRole('button', { name: 'Done' }).click();

  await card(page, 'a').click();
  await inspector(page).getByLabel('Name', { exact: true }).fill('triage');
  await inspector(page).getByLabel('Phase').fill('plan');
  await expect.poll(saved).toMatchObject({
    inputs: [{ name: 'issue' }],
    slashCommandOptions: { model: 'haiku', argumentHint: '[issue]', allowedTools: 'Read' },
    nodes: [
      {},
      { name: 'triage', phase: 'plan' },
      { data: { prompt: 'Use {{steps.triage}} for {{inputs.issue}}.' } },
      {},
    ],
  });
});

test('a problem shows on its card, and the list jumps to it', async ({ page, project }) => {
  const far = step('b', 'prompt', { prompt: '' }, { position: { x: 5000, y: 3000 } });
  await project.open(workflowOf('start>a a>b b>end', [far]));
  await page.getByRole('button', { name: 'Problems' }).click();
  await page.getByRole('complementary', { name: 'Problems' }).getByRole('button', { name: /error/ }).click();
  await expect(card(page, 'b').getByRole('img', { name: '1 problem' })).toBeInViewport();
  await inspector(page).getByRole('textbox', { name: 'Prompt' }).fill('Now it says something.');
  await expect(page.getByText('No problems')).toBeVisible();
});

test('an input that a step names is added with one click', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end', [step('a', 'prompt', { prompt: '' })]));
  await card(page, 'a').click();
  await inspector(page).getByRole('textbox', { name: 'Prompt' }).pressSequentially('Read {{');
  await expect(inspector(page).getByRole('status')).toContainText('No inputs or other steps yet');
  await page.keyboard.type('inputs.issue}}');
  await inspector(page).getByRole('button', { name: 'Add the input issue' }).click();
  await expect.poll(() => saved().inputs).toEqual([{ name: 'issue', required: true }]);
  await expect(inspector(page).getByRole('alert')).toBeHidden();
});

test('a new branch is ready to be named', async ({ page, project }) => {
  const { saved } = await project.open(workflowOf('start>a', [step('a', 'switch')]));
  await card(page, 'a').click();
  await inspector(page).getByRole('button', { name: 'Add branch' }).click();
  await page.keyboard.type('Duplicate');
  await expect
    .poll(
      () =>
        saved()
          .nodes.find(({ id }) => id === 'a')
          .data.branches.at(-2).label,
    )
    .toBe('Duplicate');
});

for (const colorScheme of ['light', 'dark']) {
  test(`axe finds nothing in any inspector, menu or dialog, in ${colorScheme} at 1024 px`, async ({
    page,
    project,
  }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1024, height: 768 });
    const nodes = [...KIND_NAMES, 'fromTheFuture'].map((kind) => step(kind, kind));
    await project.open(workflowOf('start>prompt prompt>end', nodes));
    for (const _node of nodes) {
      await page.keyboard.press('j');
      await expect(inspector(page)).toBeVisible();
      await expectAccessible(page);
    }

    await page.keyboard.press('j');
    await expect(selectedCards(page)).toHaveCount(1);
    const openers = [
      ...['a', 'c', ',', '?', 'ControlOrMeta+k'].map((key) => () => page.keyboard.press(key)),
      () => page.getByRole('button', { name: 'More' }).click(),
      () => selectedCards(page).click({ button: 'right' }),
    ];
    const popup = page.locator('[role=dialog], [role=menu]');
    for (const open of openers) {
      await open();
      await expect(popup).toBeVisible();
      await expectAccessible(page);
      await page.keyboard.press('Escape');
      await expect(popup).toBeHidden();
    }

    await page.getByRole('button', { name: 'Problems' }).click();
    await expect(page.getByRole('complementary', { name: 'Problems' })).toBeVisible();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Inspector', exact: true }).click();
    await inspector(page)
      .getByRole('button', { name: /^Wire to/ })
      .click();
    await expectAccessible(page);
  });
}

test('a phase can be typed with a space in it, and is saved without the spaces around it', async ({
  page,
  project,
}) => {
  const { saved } = await project.open(workflowOf('start>a a>end'));
  await card(page, 'a').click();
  const phase = inspector(page).getByLabel('Phase');
  await phase.pressSequentially(' code review ');
  await expect(phase).toHaveValue(' code review ');
  await expect.poll(() => saved().nodes[1].phase).toBe('code review');
  await phase.blur();
  await expect(phase).toHaveValue('code review');
});
