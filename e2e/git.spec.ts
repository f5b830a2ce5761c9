import { spawnSync } from 'node:child_process';
import { updateNodeData } from '../src/workflow/edits/nodes.ts';
import { removeAndHeal, updateWire } from '../src/workflow/edits/wires.ts';
import { nodesInOrder } from '../src/workflow/graph/order.ts';
import { BASE } from '../test/changes/random-edits.ts';
import { CHAIN, hooked, hookOn, inserted, prompted } from '../test/changes/support.ts';
import { overlapping } from '../test/support/workflows.ts';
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

test('a file with conflict markers opens as both sides, with a choice for each conflict', async ({ page, project }) => {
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

test('a conflict names its branches and steps, marks the changed words, and can keep both', async ({
  page,
  project,
}) => {
  const { git, commit } = repository(project);
  const review = (workflow, ...lines) =>
    updateNodeData(workflow, 'b', { label: 'Review the diff', prompt: lines.join('\n') });
  const base = review(CHAIN, 'Read the diff.', 'List every risk that you find.', 'Be brief.');
  commit(base);
  git('checkout', '-b', 'feature');
  const theirs = review(base, 'Read the diff.', 'List every security risk that you find.', 'Be very brief.');
  commit(prompted(inserted(theirs, 'a', 'lint'), 'e', 'Do e with care.'));
  git('checkout', 'main');
  const ours = review(base, 'Read the diff.', 'List every risk that you can prove.', 'Be brief.');
  commit(removeAndHeal(inserted(ours, 'a', 'format'), ['e']));
  git('merge', 'feature');

  await page.goto((await project.serve()).url);
  await page.getByRole('link', { name: /sample/ }).click();
  const text = page.getByRole('group', { name: 'step "Review the diff", prompt' });
  await expect(text.locator('mark').filter({ hasText: 'security' })).toBeVisible();
  await expect(text).not.toContainText('Read the diff');
  await text.getByRole('radio', { name: /^feature/ }).check();
  await page
    .getByRole('group', { name: 'step "e"' })
    .getByRole('radio', { name: /^feature/ })
    .check();
  await page
    .getByRole('group', { name: 'wire from "a"' })
    .getByRole('radio', { name: /^Keep both/ })
    .check();
  await page.getByRole('button', { name: 'Swap the order' }).click();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save the merge' }).click();
  await expect(page.locator('.react-flow__node').first()).toBeVisible();
  const merged = project.readJson(FILE);
  expect(
    nodesInOrder(merged)
      .map(({ name }) => name)
      .join(' '),
  ).toBe('start a lint format b c d e f end');
  expect(overlapping(merged)).toEqual([]);
});

test('a file that git left as only our side says so, also after an edit, and can be merged', async ({
  page,
  project,
}) => {
  const { git, commit } = repository(project);
  project.write('.gitattributes', '*.json merge=binary\n');
  git('checkout', '-b', 'feature');
  commit(prompted(CHAIN, 'a', 'Theirs'));
  git('checkout', 'main');
  commit(prompted(CHAIN, 'c', 'Ours'));
  git('merge', 'feature');

  await page.goto((await project.serve({ file: FILE })).url);
  await expect(page.getByText('It left only the version of main.')).toBeVisible();
  await page.locator('.react-flow__node[data-id="e"]').click();
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Edited');
  await expect.poll(() => project.read(FILE)).toContain('Edited');
  await page.reload();
  await expect(page.getByText('It left only the version of main.')).toBeVisible();
  await page.getByRole('button', { name: 'Merge…' }).click();
  await page.getByRole('button', { name: 'Save the merge' }).click();
  await expect(page.getByText('It left only the version of main.')).toBeHidden();
  expect(project.readJson(FILE)).toEqual(
    prompted(prompted(prompted(CHAIN, 'a', 'Theirs'), 'c', 'Ours'), 'e', 'Edited'),
  );
});

test('Changes lists a new way around a required check first', async ({ page, project }) => {
  repository(project).commit(BASE);
  const wire = BASE.connections.find(({ fromPort }) => fromPort === 'no');
  await project.open(updateWire(BASE, wire.id, { to: 'e' }));
  await page.keyboard.press('g');
  const first = page.getByRole('complementary', { name: 'Changes' }).getByRole('listitem').first();
  await expect(first).toHaveText(/way around the required check “tests”.*from pick \(no\)/);
});
