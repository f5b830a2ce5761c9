import { gunzipSync, gzipSync } from 'node:zlib';
import { reviewBlock, shipping } from '../test/support/calls.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { card, dragBy, inspector } from './support/canvas.ts';
import { expect } from './support/fixtures.ts';
import { button, expectAccessibleInBothThemes, textbox } from './support/mcp.ts';
import { clipboard, test } from './support/static-host.ts';

const SHELL_HOOK = 'echo stopped';
const FLOW = workflowOf('start>write write>end', [step('write', 'prompt', { prompt: 'Write about owls.' })], {
  name: 'notes',
  conversationHistory: { messages: [{ content: 'A private chat' }] },
  slashCommandOptions: { hooks: { Stop: [{ hooks: [{ type: 'command', command: SHELL_HOOK }] }] } },
});

const exported = (page) => page.getByRole('complementary', { name: 'Export' }).getByRole('tabpanel');
const fragmentOf = (content) => `#workflow=${gzipSync(content).toString('base64url')}`;

async function openLinkDialog(page) {
  await button(page, 'More').click();
  await page.getByRole('menuitem', { name: 'Copy a link' }).click();
}

async function copyLink(page, host?) {
  await openLinkDialog(page);
  if (host) await textbox(page, 'Opens at').fill(host);
  await expect(textbox(page, 'Link')).toBeVisible();
  await expectAccessibleInBothThemes(page);
  await button(page.getByRole('dialog'), 'Copy').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  return clipboard(page);
}

test('a link from the app opens for reading, and a copy of it can be edited and sent back', async ({
  page,
  context,
  project,
  site,
}) => {
  const { file } = await project.open(FLOW);
  await project.run(['trust', file]);
  await button(page, 'Export').click();
  await expect(exported(page)).toContainText(SHELL_HOOK);
  const link = await copyLink(page, site.slice(0, -1));
  expect(link.startsWith(`${site}#workflow=`)).toBe(true);
  expect(String(gunzipSync(Buffer.from(link.split('=')[1], 'base64url')))).not.toContain('private');

  const reader = await context.newPage();
  await reader.goto(link);
  // The sender's trust does not travel with the link.
  await expect(button(reader, 'Trust these hooks')).toBeVisible();
  await expect(button(reader, 'Download')).toBeDisabled();
  await expect(exported(reader)).toBeHidden();
  await button(reader, 'Trust these hooks').click();
  await expect(exported(reader)).toContainText('Write about owls.');
  await expectAccessibleInBothThemes(reader);
  const place = await card(reader, 'write').getAttribute('style');
  await dragBy(reader, card(reader, 'write'), 0, 80);
  expect(await card(reader, 'write').getAttribute('style')).toBe(place);
  await card(reader, 'write').click();
  await expect(exported(reader).locator('[aria-current=step]').first()).toBeVisible();
  await reader.keyboard.press('Delete');
  await reader.keyboard.press('ControlOrMeta+x');
  await expect(reader.getByText('Save a copy to edit this workflow.')).toBeVisible();
  await reader.getByRole('link', { name: 'All workflows' }).click();
  await expect(reader.getByText('None yet.')).toBeVisible();

  await reader.goBack();
  await button(reader, 'Save a copy').dblclick();
  await expect(reader).toHaveURL(`${site}?file=notes.json`);
  await card(reader, 'write').click();
  await textbox(inspector(reader), 'Prompt').fill('Write about larks.');
  const answer = await copyLink(reader);

  await page.getByRole('link', { name: 'All workflows' }).click();
  await button(page, 'Import').click();
  await page.getByLabel('Or paste its text').fill(answer);
  await button(page, 'Import text').click();
  await button(page, 'Done').click();
  expect(project.read('.runsheet/workflows/notes-2.json')).toContain('Write about larks.');
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true });

  test('a long flow is wrapped, so that all of it is in the first view', async ({ page, site }) => {
    const long = workflowOf('start>a a>b b>c c>d d>e e>f f>g g>end');
    await page.goto(site + fragmentOf(JSON.stringify(long)));
    for (const { id } of long.nodes) await expect(card(page, id)).toBeInViewport({ ratio: 0.99 });
    expect((await card(page, 'a').boundingBox()).width).toBeGreaterThan(80);
  });

  test('a link opens on the diagram, and a tap shows the whole step, despite errors', async ({ page, site }) => {
    const prompt = `${'Write about owls. '.repeat(20)}Use {{steps.missing}}.`;
    const broken = workflowOf('start>write write>end', [step('write', 'prompt', { prompt })], { name: 'notes' });
    await page.goto(site + fragmentOf(JSON.stringify(broken)));
    await expect(button(page, 'Save a copy')).toBeInViewport({ ratio: 1 });
    await expect(page.getByRole('heading', { name: 'notes' })).toBeVisible();
    await expect(card(page, 'write')).toBeInViewport({ ratio: 0.99 });
    await expect(page.getByRole('complementary')).toHaveCount(0);
    expect((await card(page, 'write').boundingBox()).width).toBeGreaterThan(50);

    await card(page, 'write').tap();
    const details = page.getByRole('complementary', { name: 'Step' });
    await expect(details.getByText(prompt)).toBeInViewport({ ratio: 0.99 });
    await expect(card(page, 'write')).toBeInViewport({ ratio: 0.99 });
    await expect(details.getByRole('alert')).toContainText('steps.missing');
    await expectAccessibleInBothThemes(page);
    await button(page, 'Export').tap();
    await expect(page.getByRole('complementary', { name: 'Export' })).toContainText('steps.missing');
    await expect(details).toHaveCount(0);
  });
});

test('a bad link is refused with its cause', async ({ page, site }) => {
  const refusals = [
    [fragmentOf(JSON.stringify(FLOW)).slice(0, -20), 'cut short or damaged'],
    [`#workflow=${'A'.repeat(500_001)}`, 'too large'],
    [fragmentOf('{"name": "no workflow"}'), 'nodes'],
    [fragmentOf(Buffer.alloc(300_000_000, ' ')), 'too large'],
  ];
  for (const [fragment, cause] of refusals) {
    await page.goto(site + fragment);
    await expect(page.getByRole('main')).toContainText(new RegExp(`This link cannot be opened.*${cause}`));
  }
  await expectAccessibleInBothThemes(page);
  await button(page, 'All workflows').click();
  await expect(page).toHaveURL(site);
});

test('a link brings the called workflow along, and a rename in the browser updates its caller', async ({
  page,
  project,
  site,
}) => {
  project.write('.runsheet/workflows/review.json', reviewBlock());
  await project.open(shipping());
  await page.goto(await copyLink(page, site));
  await expect(exported(page)).toContainText('Review the changes since main.');
  await button(page, 'Save a copy').click();
  await expect(page.getByLabel('Save state')).toHaveText('Saved in this browser');

  await card(page, 'check').click();
  await button(inspector(page), 'Open workflow').click();
  await card(page, 'assess').waitFor();
  await page.getByRole('heading', { level: 1 }).getByRole('button').click();
  await page.getByRole('menuitem', { name: 'Rename…' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('audit');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/audit\.json/);
  await page.goBack();
  await expect(card(page, 'check')).toContainText('audit · base: main');
});

test('the address is remembered when the dialog is closed without Copy', async ({ page, project, site }) => {
  await project.open(FLOW);
  for (const typed of [site, 'not an address']) {
    await openLinkDialog(page);
    await textbox(page, 'Opens at').fill(typed);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await openLinkDialog(page);
  await expect(textbox(page, 'Opens at')).toHaveValue(site);
});
