import { spawnSync } from 'node:child_process';
import { removeAndHeal } from '../src/workflow/edits/wires.ts';
import { CHAIN, hooked, hookOn, inserted, prompted } from '../test/changes/support.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

const FILE = '.runsheet/workflows/sample.json';

function repository({ root, env, write }) {
  const git = (...args) =>
    spawnSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args], { cwd: root, env });
  function commit(workflow) {
    write(FILE, workflow);
    git('add', FILE);
    git('commit', '--message', 'Change');
  }
  git('init', '--initial-branch=main');
  commit(CHAIN);
  return { git, commit };
}

test('a file with conflict markers opens as both sides, with a choice for each clash', async ({ page, project }) => {
  const { git, commit } = repository(project);
  git('checkout', '-b', 'theirs');
  commit(prompted(prompted(prompted(CHAIN, 'a', 'Their a'), 'c', 'Their c'), 'e', 'Their e'));
  git('checkout', 'main');
  commit(prompted(prompted(CHAIN, 'a', 'Our a'), 'c', 'Our c'));
  git('merge', 'theirs');

  await page.goto((await project.serve()).url);
  await page.getByRole('link', { name: /sample/ }).click();
  await expect(page.getByRole('button', { name: '2 choices left' })).toBeDisabled();
  await page.getByRole('radio', { name: /Our a/ }).check();
  await page.getByRole('radio', { name: /Their c/ }).check();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save the merge' }).dblclick();
  await expect(page.locator('.react-flow__node')).toHaveCount(8);
  expect(project.readJson(FILE)).toEqual(
    prompted(prompted(prompted(CHAIN, 'a', 'Our a'), 'c', 'Their c'), 'e', 'Their e'),
  );
});

test('Changes lists and draws what differs from a revision, and reverts one step', async ({ page, project }) => {
  const { commit } = repository(project);
  commit(prompted(CHAIN, 'f', 'Committed'));
  const edited = removeAndHeal(inserted(prompted(prompted(CHAIN, 'f', 'Committed'), 'a', 'Do more.'), 'b', 'x'), ['d']);
  const { saved } = await project.open(hooked(edited, hookOn('a')));
  await page.keyboard.press('g');
  const panel = page.getByRole('complementary', { name: 'Changes' });
  await expect(panel.getByRole('listitem')).toHaveText([
    /^addedhook on-a/,
    /^changeda/,
    /^rewiredb/,
    /^addedx/,
    /^rewiredc/,
    /^removedd/,
  ]);
  await page.keyboard.press('f');
  await expect(page.locator('g[data-change]')).toHaveText(['changed', 'rewired', 'added', 'rewired', 'd (removed)']);
  await expectAccessible(page);

  await panel.getByRole('button', { name: 'Revert d' }).click();
  await expect(panel.getByRole('listitem')).toHaveCount(4);
  await expect.poll(() => saved().connections.some(({ from, to }) => from === 'c' && to === 'd')).toBe(true);
  await panel.getByLabel('Since').fill('HEAD~1');
  await expect(panel.getByRole('listitem').last()).toContainText('Committed');
  await panel.getByLabel('Since').fill('nowhere');
  await expect(panel).toContainText('git knows no revision "nowhere"');
});
