import { randomBytes } from 'node:crypto';
import { strFromU8, unzipSync } from 'fflate';
import { TOKENS } from '../test/secrets/support.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { canvas, card, inspector } from './support/canvas.ts';
import { expect } from './support/fixtures.ts';
import { button, choose, expectAccessibleInBothThemes, finish, radio, textbox, wizard } from './support/mcp.ts';
import { clipboard, downloaded, test } from './support/static-host.ts';

const TOOLS = [
  { name: 'echo', inputSchema: { type: 'object', properties: { message: { type: 'string' } }, required: ['message'] } },
  { name: 'ping', inputSchema: { type: 'object' } },
];
const FLOW = workflowOf('start>write write>end', [step('write', 'prompt', { prompt: 'Write it.' })], { name: 'notes' });

const panel = (page, name) => page.getByRole('complementary', { name });
const cards = (page) => page.locator('.react-flow__node');
const expectSaved = (page) => expect(page.getByLabel('Save state')).toHaveText('Saved in this browser');
const goHome = (page) => page.getByRole('link', { name: 'All workflows' }).click();
const addFromPalette = (page, title) => button(page.getByRole('navigation', { name: 'Steps to add' }), title).click();
const unzipped = (bytes) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([path, content]) => [path, strFromU8(content)]));

async function importText(page, text) {
  await button(page, 'Import').click();
  await page.getByLabel('Or paste its text').fill(typeof text === 'string' ? text : JSON.stringify(text));
  await button(page, 'Import text').click();
  await button(page, 'Done').click();
}

async function setPrompt(page, text) {
  await card(page, 'write').click();
  await textbox(inspector(page), 'Prompt').fill(text);
}

async function fromFileMenu(page, item) {
  await page.getByRole('heading', { level: 1 }).getByRole('button').click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('draws a workflow with a pasted tool, reloads, and exports it', async ({ page, site }) => {
  await page.goto(site);
  await expect(page.getByText('Workflows stay in this browser.')).toBeVisible();
  await expect(button(page, 'Build a feature')).toBeVisible();
  await expectAccessibleInBothThemes(page);
  await button(page, 'Blank workflow').click();
  await addFromPalette(page, 'Prompt');
  await expect(page.getByRole('button', { name: /^Problems \d/ })).toBeVisible();
  await textbox(inspector(page), 'Prompt').fill('Greet the owls.');

  await addFromPalette(page, 'MCP tool');
  await choose(page, 'Detailed');
  await button(page, 'Paste a tool list').click();
  await textbox(page, 'Server name').fill('everything');
  await textbox(page, 'Its reply to tools/list').fill('{"tools": [');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('alertdialog')).toContainText('Discard your changes?');
  await button(page.getByRole('alertdialog'), 'Cancel').click();
  await button(page, 'Use these tools').click();
  await expect(page.getByRole('alert')).toContainText('not complete JSON');
  await expectAccessibleInBothThemes(page);
  await textbox(page, 'Its reply to tools/list').fill(JSON.stringify({ jsonrpc: '2.0', result: { tools: TOOLS } }));
  await button(page, 'Use these tools').click();
  await expect(radio(page, 'everything')).toBeChecked();
  await expectAccessibleInBothThemes(page);
  await button(page, 'Next').click();
  await choose(page, 'echo');
  await expect(button(page, 'Finish')).toBeDisabled();
  await textbox(page, 'message').fill('first');
  await finish(page);
  await expectSaved(page);

  await page.reload();
  await cards(page).filter({ hasText: 'everything' }).click();
  await button(inspector(page), 'Edit').click();
  await wizard(page)
    .getByRole('button', { name: /Server/ })
    .click();
  await button(page, 'Forget this list').click();
  await expect(wizard(page)).toContainText('Stored in this workflow · 1 tool');
  await button(page, 'Next').click();
  await button(page, 'Next').click();
  await textbox(page, 'message').fill('second');
  await finish(page);

  await button(page, 'Export').click();
  await expect(panel(page, 'Export')).toContainText('"message": "second"');
  await button(panel(page, 'Export'), 'Copy').click();
  expect(await clipboard(page)).toMatch(/Greet the owls\.[\s\S]*mcp__everything__echo/);
  await expect(page).toHaveURL(`${site}?file=untitled.json`);
});

test('injects the built-in policies, exports an archive, and offers nothing that needs the app', async ({
  page,
  site,
}) => {
  await page.goto(site);
  await button(page, 'Build a feature').click();
  await canvas(page).press('y');
  await panel(page, 'Policy').getByLabel('Task').fill('Implement product listing UI with Supabase database');
  await page.getByRole('button', { name: /^Apply \d+ hooks/ }).click();
  const needsApp = page.getByRole('button', {
    name: /^(Servers|Run$|Fire once|Write to project|Update CONTEXT|Trust)/,
  });
  await button(page, 'Hooks').click();
  await expect(panel(page, 'Hooks')).toContainText('security-audit');
  await expect(needsApp).toHaveCount(0);
  await button(page, 'Export').click();
  const files = unzipped(await downloaded(page, button(panel(page, 'Export'), 'Download')));
  expect(files['.claude/skills/feature/SKILL.md']).toContain('runsheet step');
  await expect(needsApp).toHaveCount(0);

  await canvas(page).focus();
  for (const key of 'srg') await page.keyboard.press(key);
  await expect(panel(page, 'Export')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await expect(page.getByRole('option', { name: 'Copy a link' })).toBeVisible();
  await expect(page.getByRole('option', { name: /^(Servers|Run ?R?$|Changes|Edit with an agent)/ })).toHaveCount(0);
  await page.keyboard.press('Escape');
  await button(page, 'Run locally…').click();
  await expect(page.getByRole('dialog')).toContainText('You need the local app to run a workflow');
  await expect(page.getByRole('dialog')).toContainText('npm install --global .');
  await expectAccessibleInBothThemes(page);
});

test('imports markdown, and keeps scenarios through renames, the trash and a download', async ({
  page,
  site,
  project,
}) => {
  await page.goto(site);
  await importText(page, '---\nname: tidy\ndescription: Tidies up\n---\n\n1. Find the mess.\n2. Clear it away.\n');
  await expect(cards(page).filter({ hasText: 'Clear it away' })).toBeVisible();
  await goHome(page);
  await importText(page, FLOW);
  await button(page.getByRole('banner'), 'Rehearse').click();
  await button(page, 'Succeed').click();
  await button(page, 'Save as scenario').click();
  await textbox(page.getByRole('dialog'), 'Name').fill('All is well');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();

  await card(page, 'write').click();
  await textbox(inspector(page), 'Name').fill('draft');
  await page.keyboard.press('Enter');
  await fromFileMenu(page, 'Rename…');
  await textbox(page.getByRole('dialog'), 'Name').fill('tidy');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('already called "tidy"');
  await textbox(page.getByRole('dialog'), 'Name').fill('letters');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/letters\.json$/);
  await fromFileMenu(page, 'Delete');
  await button(page, 'Undo').click();
  await expect(page.getByRole('link', { name: 'letters' })).toBeVisible();

  const files = unzipped(await downloaded(page, button(page, 'Download all')));
  expect(files['.runsheet/tests/letters.yml']).toContain('path: [draft]');
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  const { stdout } = await project.run(['test', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ name: 'All is well', passed: true }]);
});

test('a workflow with a token stops the download of all', async ({ page, site }) => {
  await page.goto(site);
  await importText(page, { ...FLOW, instructions: `Use ${TOKENS.github(1)}.` });
  await goHome(page);
  await button(page, 'Download all').click();
  await expect(page.getByText(/notes\.json holds a secret/).first()).toBeVisible();
});

test('a scenario with a token is not saved', async ({ page, site }) => {
  await page.goto(site);
  await importText(page, FLOW);
  await button(page.getByRole('banner'), 'Rehearse').click();
  await button(page, 'Succeed').click();
  await button(page, 'Save as scenario').click();
  await textbox(page.getByRole('dialog'), 'Name').fill(`With ${TOKENS.github(1)}`);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('looks like a GitHub token');
  await textbox(page.getByRole('dialog'), 'Name').fill('Without one');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await goHome(page);
  // This download is refused if any stored scenario holds a secret.
  expect(String(await downloaded(page, button(page, 'Download all')))).toContain('notes.yml');
});

test('two tabs follow each other', async ({ page, context, site }) => {
  await page.goto(site);
  const other = await context.newPage();
  await other.goto(site);
  await importText(page, FLOW);
  await other.getByRole('link', { name: 'notes' }).click();
  await setPrompt(page, 'From the first tab.');
  await expect(card(other, 'write')).toContainText('From the first tab.');
  await expect(other.getByText('Another tab changed this workflow.')).toBeVisible();
  await fromFileMenu(other, 'Delete');
  await button(page, 'Save it again').click();
  await expect(other.getByRole('link', { name: 'notes' })).toBeVisible();
});

test('a full store refuses a new workflow with the remedy', async ({ page, context, site }) => {
  await page.goto(`${site}icon.svg`);
  const devTools = await context.newCDPSession(page);
  await devTools.send('Storage.overrideQuotaForOrigin', { origin: new URL(site).origin, quotaSize: 100_000 });
  await page.goto(site);
  await button(page, 'Import').click();
  await page
    .getByLabel('Or paste its text')
    .fill(JSON.stringify({ ...FLOW, notes: randomBytes(150_000).toString('base64') }));
  await button(page, 'Import text').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('storage is full. Delete workflows');
});

test('an edit that finds the store full is saved once there is room', async ({ page, site }) => {
  await page.goto(site);
  await importText(page, FLOW);
  // Chromium remembers how much room it had, so a smaller quota would not count at once.
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    window.makeRoom = () => Object.assign(IDBObjectStore.prototype, { put });
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('The quota has been exceeded.', 'QuotaExceededError');
    };
  });
  await setPrompt(page, 'Waiting for room.');
  await expect(page.getByRole('alert')).toContainText('This browser’s storage is full');
  await expect(page.getByLabel('Save state')).toHaveText('Not saved');
  expect(String(await downloaded(page, button(page, 'Download a copy')))).toContain('Waiting for room.');
  await page.evaluate(() => void window.makeRoom());
  await expectSaved(page);

  await fromFileMenu(page, 'Delete');
  await page.getByText('Trash (1)').click();
  await button(page, 'Empty the trash').click();
  await button(page, 'Empty it').click();
  await expect(page.getByText('Trash (1)')).toBeHidden();
});

test('with all storage blocked it says so, and works for as long as the tab lives', async ({ page, site }) => {
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException('Access is denied for this document.', 'SecurityError');
    };
    Object.defineProperty(window, 'localStorage', { get: refuse });
    IDBFactory.prototype.open = refuse;
  });
  await page.goto(site);
  await button(page, 'Dark theme').click();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await button(page, 'Light theme').click();
  await importText(page, FLOW);
  await setPrompt(page, 'Kept in memory.');
  await expect(page.getByRole('alert')).toContainText('This browser blocks storage');
  await expect(page.getByLabel('Save state')).toHaveText('Not saved');
  await button(page, 'Export').click();
  await page.getByLabel('Target').selectOption({ index: 1 });
  await expect(panel(page, 'Export')).toContainText('Kept in memory.');
  await expectAccessibleInBothThemes(page);
  const files = unzipped(await downloaded(page, button(page, 'Download all')));
  expect(files['.runsheet/workflows/notes.json']).toContain('Kept in memory.');
});

test('exports a pasted skill with a "!" command exactly, once it is trusted on the page', async ({ page, site }) => {
  const text = '---\nname: ship\n---\nStatus: !`git status`\n\n1. Build it.\n2. Ship it.\n';
  await page.goto(site);
  await importText(page, text);
  await button(page.getByRole('banner'), 'Export').click();
  await button(page, 'Trust these commands').click();
  await button(panel(page, 'Export'), 'Copy').click();
  await expect.poll(() => clipboard(page)).toBe(text);
});
