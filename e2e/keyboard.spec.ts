import { step, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, expectWires, inspector, pick, selectedCards } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';

const announced = (page) => page.getByRole('region', { name: 'Notifications' });
const isFocused = (locator) => locator.evaluate((element) => element === document.activeElement);

async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 60 && !(await isFocused(locator)); presses++) await page.keyboard.press('Tab');
  await expect(locator).toBeFocused();
}

async function add(page, kind, name) {
  await page.keyboard.press('a');
  await pick(page, kind);
  await expect(announced(page)).toContainText(`Added ${name}`);
}

async function edit(page, field, text) {
  await expect(inspector(page).getByRole('textbox', { name: field, exact: true })).toBeFocused();
  await page.keyboard.type(text);
}

test('a workflow is built and exported by keyboard alone, and each change is announced', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await tabTo(page, page.getByRole('button', { name: 'Blank workflow' }));
  await page.keyboard.press('Enter');
  await tabTo(page, canvas(page));

  await add(page, 'prompt', 'prompt');
  await edit(page, 'Prompt', 'Run the tests.');
  await page.keyboard.press('Escape');
  await expect(canvas(page)).toBeFocused();
  await page.keyboard.press('Enter');
  await edit(page, 'Prompt', ' All of them.');
  await page.keyboard.press('Escape');
  await add(page, 'if', 'if-else');
  await edit(page, 'What to look at', '{{prom');
  await page.keyboard.press('Enter');
  await tabTo(page, inspector(page).getByRole('textbox', { name: 'Condition' }).first());
  await page.keyboard.type('All pass');
  await page.keyboard.press('Escape');
  await page.keyboard.press('c');
  await pick(page, 'prompt no');
  await expect(announced(page)).toContainText('Connected if-else to prompt');
  await page.keyboard.press('k');
  await expect(announced(page)).toContainText('prompt, Prompt');

  await page.keyboard.press('e');
  const write = page.getByRole('button', { name: 'Write to project' });
  await expect(write).toBeEnabled();
  await tabTo(page, write);
  await page.keyboard.press('Enter');
  await tabTo(page, page.getByRole('dialog').getByRole('button', { name: /^Write/ }));
  await page.keyboard.press('Enter');
  await expect(announced(page)).toContainText('Exported');
  expect(project.read('.claude/skills/untitled/SKILL.md')).toMatch(
    /### ([\w-]+).*Run the tests\..*All pass.*back to `\1`/is,
  );
});

test('the palette finds a step by any of its text, and runs commands', async ({ page, project }) => {
  const far = step('b', 'prompt', { prompt: 'Look for the needle.' }, { position: { x: 9000, y: 4000 } });
  const { saved } = await project.open(workflowOf('start>a a>b b>end', [far]));
  await page.keyboard.press('ControlOrMeta+k');
  await pick(page, 'needle');
  await expect(selectedCards(page)).toContainText('needle');
  await expect(card(page, 'b')).toBeInViewport();
  await page.keyboard.press('ControlOrMeta+k');
  await pick(page, 'delete');
  await expectWires(saved, 'start>a a>end');
});

test('an input method composes text, and its keys run no command', async ({ page, context, project }) => {
  const { saved } = await project.open(workflowOf('start>a a>end', [step('a', 'prompt', { prompt: '' })]));
  const cdp = await context.newCDPSession(page);
  const compose = (text) =>
    cdp.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  await card(page, 'a').dblclick();
  const prompt = inspector(page).getByRole('textbox', { name: 'Prompt' });
  await expect(prompt).toBeFocused();
  for (const text of ['k', 'か', 'かくにん', '確認']) await compose(text);
  await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Escape', windowsVirtualKeyCode: 229 });
  await page.keyboard.insertText('確認');
  await expect(prompt).toBeFocused();
  await expect.poll(() => saved().nodes[1].data.prompt).toBe('確認');

  await inspector(page).getByLabel('Name', { exact: true }).selectText();
  await compose('てすと');
  await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await expect(card(page, 'a')).not.toContainText('てすと');
  await page.keyboard.insertText('テスト');
  await page.keyboard.press('Enter');
  await expect.poll(() => saved().nodes[1].name).toBe('テスト');
});

test('a menu opens with the keyboard on its first item, the first time and later', async ({ page, project }) => {
  await project.open(workflowOf('start>end'));
  const trigger = page.getByRole('banner').locator('[aria-haspopup=menu]').first();
  await trigger.focus();
  for (const key of ['Enter', 'ArrowDown']) {
    await page.keyboard.press(key);
    await expect(page.getByRole('menuitem').first()).toBeFocused();
    await page.keyboard.press('Escape');
    await expect(trigger).toBeFocused();
  }
});
