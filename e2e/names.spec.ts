import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { workflowOf } from '../test/support/workflows.ts';
import { card, inspector } from './support/canvas.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';
import { button, textbox } from './support/mcp.ts';

const sample = (rest = {}) => workflowOf('start>a a>b b>end', [], rest);
const toasts = (page) => page.getByRole('region', { name: 'Notifications' });

async function openSettings(page) {
  await button(page.getByRole('banner'), 'Workflow settings').click();
  return page.getByRole('dialog');
}

const WAYS_OUT = {
  'Ctrl+S': (page) => page.keyboard.press('ControlOrMeta+s'),
  Esc: (page) => page.keyboard.press('Escape'),
  'another step': (page) => card(page, 'b').click(),
  'a reload': (page) => page.reload(),
};

for (const [way, leave] of Object.entries(WAYS_OUT)) {
  test(`a step's name that is being typed is kept by ${way}`, async ({ page, project }) => {
    const { saved } = await project.open(sample());
    await card(page, 'a').click();
    await textbox(inspector(page), 'Name').fill('typed');
    await leave(page);
    await expect.poll(() => saved().nodes.map(({ name }) => name)).toEqual(['start', 'typed', 'b', 'end']);
    await expect(toasts(page)).not.toContainText('not renamed');
  });
}

test('the labels of the wires follow a rename, and its undo', async ({ page, project }) => {
  await project.open(sample());
  await card(page, 'a').click();
  await textbox(inspector(page), 'Name').fill('typed');
  await card(page, 'b').click();
  await expect(page.getByLabel('Wire from typed to b')).toBeAttached();
  await button(page, 'Undo').click();
  await expect(page.getByLabel('Wire from a to b')).toBeAttached();
});

test('Esc and Done keep the names of the workflow and an input', async ({ page, project }) => {
  const { saved } = await project.open(sample({ inputs: [{ name: 'one' }] }));
  await textbox(await openSettings(page), 'Input name').fill('typed');
  await page.keyboard.press('Escape');
  await expect.poll(() => saved().inputs).toEqual([{ name: 'typed' }]);
  await textbox(await openSettings(page), 'Name').fill('renamed');
  await button(page, 'Done').click();
  await expect(page).toHaveURL(/renamed\.json$/);
});

test('a name that cannot be had is told, and stays out of the next row', async ({ page, project }) => {
  project.write('.runsheet/workflows/other.json', sample({ id: 'other', name: 'Ship it' }));
  const { saved } = await project.open(sample({ inputs: [{ name: 'one' }, { name: 'two' }] }));
  const settings = await openSettings(page);
  await textbox(settings, 'Input name').first().fill('no good');
  await button(settings, 'Remove input one').click();
  await expect(textbox(settings, 'Input name')).toHaveValue('two');

  await textbox(settings, 'Name').fill('ship-it');
  await expect(settings).toContainText('already called "Ship it"');
  await button(page, 'Done').click();
  await expect(toasts(page)).toContainText('"sample" was not renamed to "ship-it". Another workflow');
  await expect.poll(saved).toMatchObject({ name: 'sample', inputs: [{ name: 'two' }] });
});

test('the focus stays with the inputs when the last one is removed', async ({ page, project }) => {
  await project.open(sample({ inputs: [{ name: 'one' }] }));
  const settings = await openSettings(page);
  await button(settings, 'Remove input one').click();
  await expect(button(settings, 'Add input')).toBeFocused();
});

test('Back finds a workflow that was renamed since', async ({ page, project }) => {
  await project.open(sample());
  await page.getByRole('link', { name: 'All workflows' }).click();
  await button(page, 'Actions for sample').click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await textbox(page, 'Name').fill('renamed');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'renamed' }).waitFor();
  await page.goBack();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('renamed');
  await expect(page).toHaveURL(/renamed\.json$/);
});

test('the trash restores a workflow after a reload, under a number if its name is taken', async ({ page, project }) => {
  await project.open(sample({ description: 'The first' }));
  await button(page, 'sample').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  const trash = page.getByRole('region', { name: 'Trash' });
  await trash.waitFor();
  project.write('.runsheet/workflows/sample.json', sample());
  await page.reload();
  await trash.getByText('Trash (1)').click();
  await expectAccessible(page);
  await button(trash, 'Restore sample').dblclick();
  await expect(trash).toBeHidden();
  await expect(toasts(page)).toHaveText(/^Restored as \S+sample-2.json, since its name was taken$/);
  expect(project.readJson('.runsheet/workflows/sample-2.json')).toMatchObject({
    name: 'sample-2',
    description: 'The first',
  });
});

test('a tab whose file is deleted does not move to another file with the same id', async ({ page, project }) => {
  const first = '.runsheet/workflows/first.json';
  project.write(first, workflowOf('start>end', [], { name: 'first' }));
  const before = project.read(first);
  const { file } = await project.open(workflowOf('start>a a>end'));
  rmSync(join(project.root, file));
  await expect(page.getByRole('button', { name: 'Save it again' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(page).toHaveURL(/sample\.json$/);
  expect(project.read(first)).toBe(before);
});

test('a tab follows a file that is renamed in a terminal', async ({ page, project }) => {
  const { file } = await project.open(workflowOf('start>a a>end'));
  renameSync(join(project.root, file), join(project.root, '.runsheet/workflows/moved.json'));
  await expect(page).toHaveURL(/moved\.json$/);
});
