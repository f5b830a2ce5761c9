import { workflowOf } from '../test/support/workflows.ts';
import { expect, expectAccessible, test } from './support/fixtures.ts';

const fileOf = (name) => `.runsheet/workflows/${name}.json`;
const named = (name, rest = {}) => workflowOf('start>a a>end', [], { id: name, name, ...rest });
const button = (page, name) => page.getByRole('button', { name, exact: true });
const link = (page, name) => page.getByRole('link', { name, exact: true });
const title = (page) => page.getByRole('heading', { level: 1 });

/** Has no version, a name that needs repair and a shell hook. */
function olderWorkflow() {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'echo finished' }] }] };
  const { schemaVersion: _, ...workflow } = named('older', { slashCommandOptions: { hooks } });
  workflow.nodes[1].name = 'two words';
  return workflow;
}

async function choose(page, workflow, item) {
  await button(page, workflow).click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('starts a blank workflow, and Back, Forward and reload follow the address', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await expect(page.getByText('None yet')).toBeVisible();
  await expectAccessible(page);
  expect(project.exists('.runsheet')).toBe(false);

  await button(page, 'Blank workflow').dblclick();
  await expect(title(page)).toHaveText('untitled');
  await expect(page).toHaveTitle('untitled – Runsheet');
  expect(project.exists(fileOf('untitled-2'))).toBe(false);
  await page.goBack();
  await expect(link(page, 'untitled')).toBeVisible();
  await page.goForward();
  await page.reload();
  await expect(title(page)).toHaveText('untitled');
});

test('a template says which server it adds, and does not trust it', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await button(page, 'Check docs against the code').click();
  await expect(page.getByRole('alertdialog')).toContainText('npx -y @modelcontextprotocol/server-filesystem@');
  await expectAccessible(page);
  await button(page, 'Cancel').click();
  expect(project.exists('.mcp.json')).toBe(false);

  await button(page, 'Check docs against the code').click();
  await button(page, 'Add and open').click();
  await expect(title(page)).toHaveText('check-docs');
  const servers = JSON.parse((await project.run(['servers', '--json'])).stdout);
  expect(servers).toMatchObject([{ name: 'project-files', status: 'untrusted' }]);

  await link(page, 'All workflows').click();
  await button(page, 'Check docs against the code').click();
  await expect(title(page)).toHaveText('check-docs-2');
});

test('at 720 px the two main buttons share a row', async ({ page, project }) => {
  await page.setViewportSize({ width: 720, height: 800 });
  await page.goto((await project.serve()).url);
  const buttons = page.getByRole('button', { name: /^(Import|Blank workflow)$/ });
  await expect(buttons).toHaveCount(2);
  // Both are measured at once, since the page shifts when its font arrives.
  const [first, second] = await buttons.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().top));
  expect(first).toBe(second);
});

test('the focus stays in the list after a delete, and on the page after a restore', async ({ page, project }) => {
  project.write(fileOf('one'), named('one'));
  project.write(fileOf('two'), named('two'));
  await page.goto((await project.serve()).url);
  await choose(page, 'Actions for one', 'Delete');
  await expect(page.getByRole('button', { name: 'Actions for two' })).toBeFocused();

  await page.getByText('Trash (1)').click();
  await page.getByRole('button', { name: 'Restore one' }).click();
  await expect(page.getByRole('region', { name: 'Trash' })).toBeHidden();
  await expect(page.getByRole('main').locator('button:focus')).toHaveCount(1);
});

test('renames, duplicates, deletes and undoes the delete', async ({ page, project }) => {
  project.write(fileOf('one'), named('one'));
  project.write(fileOf('two'), named('two'));
  await page.goto((await project.serve()).url);

  await choose(page, 'Actions for one', 'Rename');
  await expect(page.getByLabel('Name', { exact: true })).toBeFocused();
  await page.keyboard.type('two');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('already called');
  await expectAccessible(page);
  await page.getByLabel('Name', { exact: true }).fill('調査');
  await button(page, 'Rename').click();
  await link(page, '調査').click();
  expect(project.exists(fileOf('one'))).toBe(false);

  await choose(page, '調査', 'Duplicate');
  await choose(page, '調査-copy', 'Rename');
  await page.getByLabel('Name', { exact: true }).fill('three');
  await button(page, 'Rename').click();
  await expect(title(page)).toHaveText('three');
  await expect(page).toHaveURL(/three\.json$/);

  const before = project.read(fileOf('three'));
  await choose(page, 'three', 'Delete');
  await expect(link(page, 'two')).toBeVisible();
  expect(project.exists(fileOf('three'))).toBe(false);
  await button(page, 'Undo').click();
  await expect(link(page, 'three')).toBeVisible();
  expect(project.read(fileOf('three'))).toBe(before);
});

test('lists a broken file with its reason, and opens it once it is fixed', async ({ page, project }) => {
  project.write(fileOf('sound'), named('sound'));
  project.write(fileOf('merging'), '{\n<<<<<<< HEAD\n"name": "a"\n=======\n"name": "b"\n>>>>>>> other\n}\n');
  await page.goto((await project.serve()).url);
  await expect(link(page, 'sound')).toBeVisible();
  await expect(page.getByRole('listitem').filter({ hasText: 'Cannot be read' })).toContainText(/merge/i);
  await expectAccessible(page);

  await link(page, 'merging').click();
  await expect(page.getByText('This workflow cannot be opened')).toBeVisible();
  await expectAccessible(page);
  project.write(fileOf('merging'), named('merging'));
  await expect(title(page)).toHaveText('merging');
});

test('imports by button, reports each change, and exports shell hooks once trusted', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  await button(page, 'Import').click();
  await expectAccessible(page);
  const choosing = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Choose files' }).click();
  const buffer = Buffer.from(`\ufeff${JSON.stringify(olderWorkflow())}`, 'utf16le');
  await (await choosing).setFiles({ name: 'older.json', mimeType: 'application/json', buffer });

  const report = page.getByRole('dialog', { name: 'Import report' });
  await expect(report.getByRole('list', { name: 'Changes' })).toContainText('two words');
  await expect(report).toContainText('echo finished');
  await expectAccessible(page);
  const exported = async () => (await project.run(['export', fileOf('older'), '--stdout'])).stdout;
  expect(await exported()).not.toContain('echo finished');
  await button(page, 'Trust these hooks').click();
  await expect(report).toContainText('You trust these hooks');
  expect(await exported()).toContain('echo finished');
});

test('imports what is dropped or pasted, and refuses what is no workflow', async ({ page, project }) => {
  await page.goto((await project.serve()).url);
  const transfer = (text, name) =>
    page.evaluateHandle(
      ([text, name]) => {
        const data = new DataTransfer();
        if (name) data.items.add(new File([text], name));
        else data.setData('text/plain', text);
        return data;
      },
      [text, name],
    );
  const drop = async (text, name) => title(page).dispatchEvent('drop', { dataTransfer: await transfer(text, name) });

  await drop('{"name": "x"}', 'x.json');
  await expect(page.getByRole('alert')).toContainText('x.json');
  await page.reload();
  await expect(page.getByText('None yet')).toBeVisible();

  const pasted = await transfer(`\`\`\`json\n${JSON.stringify(named('pasted'))}\n\`\`\``);
  await pasted.evaluate((clipboardData) => document.dispatchEvent(new ClipboardEvent('paste', { clipboardData })));
  await button(page, 'Done').click();
  await expect(title(page)).toHaveText('pasted');

  await drop(JSON.stringify(named('pasted', { description: 'The second' })), 'again.json');
  await button(page, 'Done').click();
  await expect(title(page)).toHaveText('pasted-2');
  expect(project.readJson(fileOf('pasted'))).toEqual(named('pasted'));
});

test('a page without the token says where to get it', async ({ page, project }) => {
  await page.goto(new URL((await project.serve()).url).origin);
  await expect(page.getByRole('alert')).toContainText('Open the full URL');
});

test('Import and Rename ask before they discard typed text', async ({ page, project }) => {
  project.write(fileOf('one'), named('one'));
  await page.goto((await project.serve()).url);
  const dialogs = [
    { open: () => page.getByRole('button', { name: /^Import/ }).click(), label: 'Or paste its text' },
    { open: () => choose(page, 'Actions for one', 'Rename'), label: 'Name' },
  ];
  for (const { open, label } of dialogs) {
    const field = page.getByLabel(label, { exact: true });
    await open();
    await button(page, 'Cancel').click();
    await expect(field).toBeHidden();

    await open();
    await field.fill('typed');
    await page.keyboard.press('Escape');
    await button(page.getByRole('alertdialog'), 'Cancel').click();
    await expect(field).toHaveValue('typed');
    await button(page, 'Close').click();
    await button(page, 'Discard').click();
    await expect(field).toBeHidden();
  }
});
