import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { FILE_TEXT, fixing } from '../test/rehearsal/support.ts';
import { step, workflowOf } from '../test/support/workflows.ts';
import { expect } from './support/fixtures.ts';
import { button } from './support/mcp.ts';
import { downloaded, test } from './support/static-host.ts';

const SKILL = '---\nname: review\n---\n\nReview it.\n';
const report = (page) => page.getByRole('dialog', { name: 'Import report' });
const importedFiles = (page) => report(page).locator('p > strong');

/** Drops a real folder. A `DataTransfer` that a script makes cannot hold one. */
async function dropFolder(page, path) {
  await expect(button(page, 'Import').or(button(page, 'More'))).toBeVisible();
  const cdp = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await cdp.send('Input.dispatchDragEvent', { type, x: 200, y: 200, data });
  }
}

function writeShop(project) {
  const attachments = [{ name: 'guide', path: 'docs/commands/guide.md' }];
  project.write('shop/.runsheet/workflows/fix.json', { ...fixing(), name: 'fix', attachments });
  project.write('shop/.runsheet/workflows/ship.json', workflowOf('start>a a>end', [], { name: 'ship' }));
  project.write('shop/.runsheet/tests/fix.yml', FILE_TEXT);
  project.write('shop/docs/commands/guide.md', '# Be brief\n');
  project.write('shop/.claude/skills/review/SKILL.md', SKILL);
}

async function downloadAll(page) {
  await button(page, 'Done').click();
  const files = Object.entries(unzipSync(await downloaded(page, button(page, 'Download all'))));
  return Object.fromEntries(files.map(([path, content]) => [path, strFromU8(content)]));
}

test('a project gives its workflows with their scenarios and attachments, however large it is', async ({
  page,
  project,
  site,
}) => {
  writeShop(project);
  for (let index = 0; index <= 1000; index++) project.write(`shop/src/${index}.ts`, '');
  await page.goto(site);
  await dropFolder(page, join(project.root, 'shop'));
  await expect(importedFiles(page)).toHaveText([
    'shop/.runsheet/workflows/fix.json',
    'shop/.runsheet/workflows/ship.json',
  ]);
  const files = await downloadAll(page);
  expect(files['.runsheet/tests/fix.yml']).toBe(FILE_TEXT);
  expect(Object.values(files)).toContain('# Be brief\n');
});

test('.runsheet itself can be dropped, and a broken file does not stop the others', async ({ page, project, site }) => {
  writeShop(project);
  project.write('shop/.runsheet/workflows/broken.json', '{"nodes": [');
  project.write('shop/.runsheet/tests/ship.yaml', 'scenarios: [');
  await page.goto(site);
  await dropFolder(page, join(project.root, 'shop/.runsheet'));
  await expect(importedFiles(page)).toHaveText(['.runsheet/workflows/fix.json', '.runsheet/workflows/ship.json']);
  await expect(report(page)).toContainText('broken.json');
  await expect(report(page)).toContainText('.runsheet/tests/ship.yaml was left out. The YAML is broken');
  expect((await downloadAll(page))['.runsheet/tests/fix.yml']).toBe(FILE_TEXT);
});

test('a project with only skills says what to drop, and that works', async ({ page, project, site }) => {
  project.write('shop/.claude/skills/review/SKILL.md', SKILL);
  await page.goto(site);
  await dropFolder(page, join(project.root, 'shop'));
  await expect(page.getByRole('dialog')).toContainText('drop .claude itself');
  await page.reload();
  await dropFolder(page, join(project.root, 'shop/.claude'));
  await expect(importedFiles(page)).toHaveText(['.claude/skills/review/SKILL.md']);
});

test('the local app takes the workflows and scenarios of another project', async ({ page, project }) => {
  writeShop(project);
  await project.open(workflowOf('start>a a>end'));
  await page.getByRole('link', { name: 'All workflows' }).click();
  await dropFolder(page, join(project.root, 'shop'));
  await expect(importedFiles(page)).toHaveCount(2);
  expect(project.read('.runsheet/tests/fix.yml')).toBe(FILE_TEXT);
});

function writeCallers(project) {
  const calls = ['lint', 'sample'].map((name) => step(name, 'workflow', { workflow: name }));
  const caller = workflowOf('start>lint lint>sample sample>end', calls, { name: 'all' });
  project.write('shop/.runsheet/workflows/all.json', caller);
  project.write('shop/.runsheet/workflows/lint.json', workflowOf('start>a a>end', [], { name: 'check-style' }));
  project.write('shop/.runsheet/workflows/sample.json', workflowOf('start>b b>end'));
}

const calledIn = (text) => JSON.parse(text).nodes.flatMap(({ data }) => data.workflow ?? []);

test('a call follows its workflow, and does not go to one of the same name in the project', async ({
  page,
  project,
}) => {
  writeCallers(project);
  await project.open(workflowOf('start>a a>end'));
  await dropFolder(page, join(project.root, 'shop'));
  await expect(importedFiles(page)).toHaveCount(3);
  expect(calledIn(project.read('.runsheet/workflows/all.json'))).toEqual(['check-style', 'sample-2']);
});

test('a call follows its workflow in the static build', async ({ page, project, site }) => {
  writeCallers(project);
  await page.goto(site);
  await dropFolder(page, join(project.root, 'shop'));
  const files = await downloadAll(page);
  expect(calledIn(files['.runsheet/workflows/all.json'])).toEqual(['check-style', 'sample']);
});
