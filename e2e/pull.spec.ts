import { command } from '../test/support/audit.ts';
import { workflowOf } from '../test/support/workflows.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button } from './support/mcp.ts';

const SKILL = '.claude/skills/sample/SKILL.md';

test('hand edits are shown by step and pulled, added text is moved, and an undo brings the edits back', async ({
  page,
  project,
}) => {
  const workflow = workflowOf('start>a a>b b>check check>end', [command('check', { command: 'npm test' })], {
    tracking: true,
  });
  const file = '.runsheet/workflows/sample.json';
  project.write(file, workflow);
  await project.run(['trust', file]);
  await project.run(['export', file]);
  const edited = project
    .read(SKILL)
    .replace('Do a.', 'Do a by hand.')
    .replace('Do b.', 'Do b twice.')
    .replace('npm test', 'npm run other');
  project.write(SKILL, `${edited}\n## Notes\n\nAsk the team.\n`);
  const { saved } = await project.open(JSON.parse(JSON.stringify(workflow).replace('Do a.', 'Do a here.')));

  await button(page.getByRole('banner'), 'Export').click();
  await expect(page.getByText('SKILL.md was edited by hand.')).toBeVisible();
  await button(page, 'Review edits').click();
  const dialog = page.getByRole('dialog', { name: 'Hand edits' });
  await expect(dialog).toContainText(/Do b twice\..*not pulled.*Ask the team\./s);
  await expect(button(dialog, '1 choice left')).toBeDisabled();
  await dialog.getByRole('radio', { name: /The export/ }).check();
  await dialog.getByRole('combobox').selectOption('Move into the instructions');
  await expectAccessible(page);
  await button(dialog, 'Pull 4 changes').click();
  await expect(dialog).toBeHidden();
  await expect(page.getByText('SKILL.md was edited by hand.')).toBeHidden();
  expect(JSON.stringify(saved())).toMatch(/Do a by hand\..*Do b twice\./);

  await page.keyboard.press('ControlOrMeta+z');
  await expect(page.getByText('SKILL.md was edited by hand.')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await expect(page.getByText('SKILL.md was edited by hand.')).toBeHidden();
  await expect.poll(() => saved().instructions).toContain('Ask the team.');

  // The command has changed, so it is no longer trusted.
  const { code, stderr } = await project.run(['export', file]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('UNTRUSTED')]);
  expect(project.read(SKILL)).toContain('Ask the team.');
});
