import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { step, workflowOf } from '../test/support/workflows.ts';
import { inspector } from './support/canvas.ts';
import { expect, expectAccessible, pointAt, test } from './support/fixtures.ts';

const FILE = '.runsheet/workflows/sample.json';
const sample = (prompt = 'As it was') =>
  workflowOf('start>a a>end', [step('a', 'prompt', { prompt, unknown: [1] })], { unknown: { kept: true } });

/** A version that conflicts with an edit to the step's title. */
const retitled = () => {
  const workflow = sample('Theirs');
  workflow.nodes[1].data.label = 'Theirs';
  return workflow;
};

const retitle = (page, text) =>
  card(page)
    .click()
    .then(() => inspector(page).getByLabel('Title').fill(text));
const card = (page) => page.locator('.react-flow__node[data-id="a"]');
const saveState = (page) => page.getByLabel('Save state');
const notices = (page) => page.getByRole('region', { name: 'File notices' });
const choose = (page, name) => notices(page).getByRole('button', { name, exact: true }).click();
const stepIn = (project, file = FILE) => project.readJson(file).nodes[1];

async function move(page) {
  await card(page).hover({ position: { x: 60, y: 12 } });
  const { x, y } = await card(page).boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + 60, y + 130, { steps: 4 });
  await page.mouse.up();
}

async function openTab(context, url) {
  const tab = await context.newPage();
  await tab.goto(url);
  await card(tab).waitFor();
  return tab;
}

/** Leaves the page with an unsaved move and title, while the file's prompt and title become "Theirs". */
async function changeBothSides(page, project) {
  await page.route('**/api/workflows/revision*', (route) => route.abort());
  await move(page);
  await retitle(page, 'Mine');
  await expect(saveState(page)).toHaveText('Not saved');
  project.write(FILE, retitled());
  await page.unrouteAll();
  await expect(notices(page)).toContainText('changed while you were editing');
  expect(project.readJson(FILE)).toEqual(retitled());
}

test('opening changes nothing, and a move changes only the position', async ({ page, project }) => {
  await project.open(sample());
  const before = project.read(FILE);
  await card(page).click();
  await page.keyboard.press('ControlOrMeta+s');
  await page.reload();
  await expect(saveState(page)).toHaveText('Saved');
  expect(project.read(FILE)).toBe(before);

  await move(page);
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
  await expect(saveState(page)).toHaveText('Saved');
  const expected = sample();
  expected.nodes[1].position = stepIn(project).position;
  expect(project.read(FILE)).toBe(`${JSON.stringify(expected, null, 2)}\n`);
});

test('a change on disk appears live, and is not written back', async ({ page, project }) => {
  await project.open(sample());
  const compact = JSON.stringify(sample('From git'));
  project.write(FILE, compact);
  await expect(card(page)).toContainText('From git');
  await page.getByRole('link', { name: 'All workflows' }).click();
  await page.getByRole('link', { name: 'sample' }).waitFor();
  expect(project.read(FILE)).toBe(compact);
});

test('a change on disk is told, and Ctrl+Z asks before it takes that back', async ({ page, project }) => {
  await project.open(sample());
  await move(page);
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
  project.write(FILE, sample('From git'));
  await expect(page.getByText('The file changed on disk')).toBeVisible();
  const question = page.getByRole('alertdialog');
  for (let press = 0; press < 3; press++) await page.keyboard.press('ControlOrMeta+z');
  await question.getByRole('button', { name: 'Cancel' }).click();
  await expect(card(page)).toContainText('From git');
  expect(project.readJson(FILE)).toEqual(sample('From git'));

  await page.keyboard.press('ControlOrMeta+z');
  await question.getByRole('button', { name: 'Undo it' }).click();
  await expect.poll(() => stepIn(project).data.prompt).toBe('As it was');
});

test('restoring another tab’s draft keeps this tab’s own unsaved text', async ({ page, context, project }) => {
  const { url, stop, port } = await project.open(sample());
  const other = await openTab(context, url);
  for (const tab of [other, page]) await pointAt(tab);
  await stop('SIGKILL');
  for (const [tab, text] of [
    [other, 'From B'],
    [page, 'From A'],
  ]) {
    await card(tab).click();
    await inspector(tab).getByLabel('Title').fill(text);
    await expect(saveState(tab)).toHaveText('Not saved');
  }
  project.write(FILE, retitled());
  await (await openTab(context, (await project.serve({ port, file: FILE })).url)).close();
  await choose(page, 'Save as a copy');
  const copy = '.runsheet/workflows/sample-mine.json';
  await expect.poll(() => project.exists(copy) && stepIn(project, copy).data.label).toBe('From B');
  await choose(page, 'Overwrite with mine');
  await expect.poll(() => stepIn(project).data.label).toBe('From A');
});

test('a browser that blocks IndexedDB opens, and still keeps a draft', async ({ page, project }) => {
  await page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException('Blocked', 'SecurityError');
    };
  });
  await project.open(sample());
  await page.route('**/api/workflows/save', (route) => route.abort());
  await move(page);
  await expect(saveState(page)).toHaveText('Not saved');
  await page.reload();
  await page.unrouteAll();
  await choose(page, 'Restore');
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
});

test('a restored draft is merged with later edits, and a conflict gets a choice', async ({ page, project }) => {
  await project.open(sample());
  await page.route('**/api/workflows/save', (route) => route.abort());
  await move(page);
  await inspector(page).getByLabel('Title').fill('Drafted');
  await expect(saveState(page)).toHaveText('Not saved');
  await page.goto('about:blank');
  project.write(FILE, retitled());
  await page.unrouteAll();
  await page.goBack();
  await choose(page, 'Restore');
  await page.getByRole('radio', { name: /^Unsaved edits/ }).check();
  await page.getByRole('button', { name: 'Save the merge' }).click();
  await expect.poll(() => stepIn(project).data).toMatchObject({ label: 'Drafted', prompt: 'Theirs' });
  expect(stepIn(project).position.y).not.toBe(0);
  await expect(notices(page)).toBeEmpty();
});

test('two tabs follow each other, through a rename too', async ({ page, context, project }) => {
  const { url } = await project.open(sample());
  const other = await openTab(context, url);
  const before = await card(other).boundingBox();
  await move(page);
  await expect.poll(() => card(other).boundingBox()).not.toEqual(before);

  await other.getByRole('button', { name: 'sample', exact: true }).click();
  await other.getByRole('menuitem', { name: 'Rename' }).click();
  await other.getByLabel('Name', { exact: true }).fill('renamed');
  await other.keyboard.press('Enter');
  await expect(page).toHaveURL(/renamed\.json$/);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('renamed');
});

test('a stale tab never overwrites newer work', async ({ page, context, project }) => {
  await page.route('**/api/events', (route) => route.abort());
  const { url } = await project.open(sample());
  await retitle(await openTab(context, url), 'Newer');
  await expect.poll(() => stepIn(project).data.label).toBe('Newer');
  const newer = project.read(FILE);

  await card(page).click();
  await page.keyboard.press('Delete');
  await expect(notices(page)).toContainText('changed while you were editing');
  await expectAccessible(page);
  expect(project.read(FILE)).toBe(newer);
});

test('when both sides changed, both can be kept', async ({ page, project }) => {
  await project.open(sample());
  await changeBothSides(page, project);
  await choose(page, 'Keep both');
  await expect(page).toHaveURL(/sample-mine\.json$/);
  await expect(saveState(page)).toHaveText('Saved');
  expect(project.readJson(FILE)).toEqual(retitled());
  expect(stepIn(project, '.runsheet/workflows/sample-mine.json').position.y).not.toBe(0);
});

test('when both sides changed, each conflict gets a choice and the rest is merged', async ({ page, project }) => {
  await project.open(sample());
  await changeBothSides(page, project);
  await choose(page, 'Merge…');
  await page.getByRole('radio', { name: /^Mine/ }).check();
  await page.getByRole('button', { name: 'Save the merge' }).click();
  await expect.poll(() => stepIn(project).data).toMatchObject({ label: 'Mine', prompt: 'Theirs' });
  expect(stepIn(project).position.y).not.toBe(0);
});

test('when both sides changed, mine can win', async ({ page, project }) => {
  await project.open(sample());
  await changeBothSides(page, project);
  await choose(page, 'Overwrite with mine');
  await expect(saveState(page)).toHaveText('Saved');
  expect(stepIn(project).data.prompt).toBe('As it was');
  expect(stepIn(project).position.y).not.toBe(0);
});

test('when both sides changed, the file can win, and Undo brings mine back', async ({ page, project }) => {
  await project.open(sample());
  await changeBothSides(page, project);
  await choose(page, 'Use the file’s version');
  await expect(card(page)).toContainText('Theirs');
  expect(project.readJson(FILE)).toEqual(retitled());
  await page.keyboard.press('ControlOrMeta+z');
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
});

test('a tab outlives a killed server, and saves once the new URL is opened', async ({ page, context, project }) => {
  const { stop, port } = await project.open(sample());
  await stop('SIGKILL');
  await move(page);
  await expect(notices(page)).toContainText('Runsheet is not running');
  await expect(saveState(page)).toHaveText('Not saved');

  const { url } = await project.serve({ port, file: FILE });
  await expect(notices(page)).toContainText('Runsheet was restarted');
  const fresh = await openTab(context, url);
  await expect(saveState(page)).toHaveText('Saved');
  expect(stepIn(project).position.y).not.toBe(0);
  await expect(notices(fresh)).toBeEmpty();
});

for (const moment of ['at once', 'later']) {
  test(`edits are offered back after the server is killed and the tab closed ${moment}`, async ({
    page,
    context,
    project,
  }) => {
    project.write(FILE, sample());
    const { url, stop, port } = await project.serve({ file: FILE });
    const tab = await openTab(context, url);
    await stop('SIGKILL');
    await move(tab);
    if (moment === 'later') await expect(saveState(tab)).toHaveText('Not saved');
    await tab.close();

    await page.goto((await project.serve({ port })).url);
    await page.getByRole('button', { name: 'Review', exact: true }).click();
    await expect(notices(page)).toContainText('kept unsaved edits');
    expect(project.readJson(FILE)).toEqual(sample());
    await choose(page, 'Restore');
    await expect.poll(() => stepIn(project).position.y).not.toBe(0);
    await expect(notices(page)).toBeEmpty();
    await page.reload();
    await card(page).waitFor();
    await expect(notices(page)).toBeEmpty();
  });
}

test('an edit made just before leaving the page is saved', async ({ page, project }) => {
  const { url } = await project.open(sample());
  await move(page);
  await page.goto('about:blank');
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
  await page.goto(new URL(url).origin);
  await page.getByRole('link', { name: 'sample' }).waitFor();
  await expect(page.getByText('kept unsaved edits')).toBeHidden();
});

test('a save whose reply is lost is no conflict with itself', async ({ page, project }) => {
  await project.open(sample());
  const loseReply = (route) => route.fetch().then(() => route.abort());
  await page.route('**/api/workflows/save', loseReply, { times: 1 });
  await move(page);
  await expect.poll(() => stepIn(project).position.y).not.toBe(0);
  await card(page).click();
  await page.keyboard.press('Delete');
  await expect.poll(() => project.readJson(FILE).nodes).toHaveLength(2);
  await expect(notices(page)).toBeEmpty();
});

test('another project on the same port gets neither the edits nor the draft', async ({ page, context, project }) => {
  const { stop, port } = await project.open(sample());
  await stop();
  await move(page);
  await expect(saveState(page)).toHaveText('Not saved');
  project.write(`other/${FILE}`, sample());
  const other = await openTab(context, (await project.serve({ port, file: `other/${FILE}` })).url);
  await expect(notices(page)).toContainText('serves another project');
  await expect(notices(other)).toBeEmpty();
  expect(project.readJson(`other/${FILE}`)).toEqual(sample());
});

test('a disk that refuses the save is named, and the save is retried', async ({ page, project }) => {
  await project.open(sample());
  const json = { kind: 'failed', message: `${FILE} could not be written: the disk is full.` };
  await page.route('**/api/workflows/save', (route) => route.fulfill({ status: 422, json }));
  await move(page);
  await expect(notices(page)).toContainText('the disk is full');
  await page.unrouteAll();
  await expect(saveState(page)).toHaveText('Saved');
  expect(stepIn(project).position.y).not.toBe(0);
});

test('merge markers are named and left alone', async ({ page, project }) => {
  await project.open(sample());
  const merging = `<<<<<<< HEAD\n${project.read(FILE)}=======\n{}\n>>>>>>> other\n`;
  project.write(FILE, merging);
  await expect(notices(page)).toContainText(/merge/i);
  await move(page);
  await choose(page, 'Save mine as a copy');
  await expect(saveState(page)).toHaveText('Saved');
  expect(project.read(FILE)).toBe(merging);
});

test('a deleted file comes back only when asked', async ({ page, project }) => {
  await project.open(sample());
  rmSync(join(project.root, '.runsheet'), { recursive: true });
  await expect(notices(page)).toContainText('moved or deleted');
  expect(project.exists(FILE)).toBe(false);
  await choose(page, 'Save it again');
  await expect(saveState(page)).toHaveText('Saved');
  expect(project.readJson(FILE).nodes).toEqual(sample().nodes);
});

test('an older file is edited as a copy, and only one', async ({ page, context, project }) => {
  const original = JSON.stringify({ ...sample(), schemaVersion: '1.2.0' });
  project.write('.vscode/workflows/sample.json', original);
  await page.goto((await project.serve()).url);
  await page.getByRole('region', { name: 'Older workflows' }).getByRole('link').click();
  await expect(notices(page)).toContainText('is never changed');
  expect(project.exists('.runsheet')).toBe(false);
  const address = page.url();
  const other = await openTab(context, address);

  await move(page);
  await expect(page).toHaveURL(/\.runsheet\/workflows\/sample\.json$/);
  expect(project.readJson(FILE)).toMatchObject({ schemaVersion: '1.5.0', unknown: { kept: true } });
  expect(project.read('.vscode/workflows/sample.json')).toBe(original);

  await retitle(other, 'From the other tab');
  await expect.poll(() => stepIn(project).data.label).toBe('From the other tab');
  expect(stepIn(project).position.y).not.toBe(0);
  await page.goto(address);
  await expect(page.getByText('already has a copy')).toBeVisible();
  await expect(page).toHaveURL(/\.runsheet\/workflows\/sample\.json$/);
  expect(readdirSync(join(project.root, '.runsheet/workflows'))).toEqual(['sample.json']);
});
