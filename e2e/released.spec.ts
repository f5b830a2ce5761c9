// What format 1.4.0 left in browsers and links. See test/released/README.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, fixture, STORED, workflowFile } from '../test/released/1.4.0/project.ts';
import { expect } from './support/fixtures.ts';
import { button } from './support/mcp.ts';
import { downloaded, test } from './support/static-host.ts';

const upgraded = (name) => ({ ...JSON.parse(STORED[workflowFile(name)]), schemaVersion: '1.5.0' });

function fillStore(page, database, store, records) {
  return page.evaluate(
    ({ database, store, records }) =>
      new Promise((resolve) => {
        const request = indexedDB.open(database);
        request.onupgradeneeded = () => request.result.createObjectStore(store);
        request.onsuccess = () => {
          const transaction = request.result.transaction(store, 'readwrite');
          for (const [key, value] of Object.entries(records)) transaction.objectStore(store).put(value, key);
          transaction.oncomplete = () => resolve(request.result.close());
        };
      }),
    { database, store, records },
  );
}

async function downloadWorkflow(page) {
  await page.getByRole('heading', { level: 1 }).getByRole('button').click();
  return JSON.parse(await downloaded(page, page.getByRole('menuitem', { name: /^Download/ }).first()));
}

test('the static editor opens its workflows, scenarios and trash', async ({ page, site }) => {
  await page.goto(site);
  await fillStore(page, 'runsheet-web', 'records', fixture('browser.json'));
  await page.goto(`${site}?file=tour.json`);
  expect(await downloadWorkflow(page)).toEqual(upgraded('tour'));

  await page.goto(`${site}?file=bug-fix.json`);
  await button(page.getByRole('banner'), 'Rehearse').click();
  await page.getByText(/^Scenarios/).click();
  await expect(page.getByText('The first fix works')).toBeVisible();

  await page.goto(site);
  await page.getByText('Trash (1)').click();
  await page.getByRole('button', { name: /^Restore/ }).click();
  await expect(page.getByText('Trash (1)')).toBeHidden();
  await page.goto(`${site}?file=ship.json`);
  expect(await downloadWorkflow(page)).toEqual(upgraded('ship'));
});

test('a link opens whole', async ({ page, site }) => {
  await page.goto(site + readFileSync(join(FIXTURES, 'link.txt'), 'utf8').trim());
  await page.getByRole('button', { name: /copy/i }).first().click();
  await expect(page).toHaveURL(/file=tour\.json$/);
  // A copy has its own id and dates.
  const { id, createdAt, updatedAt, ...content } = upgraded('tour');
  expect(await downloadWorkflow(page)).toMatchObject(content);
});

test('a draft is restored and saved', async ({ page, project }) => {
  const file = workflowFile('gate');
  const [draft] = Object.values(fixture('drafts.json'));
  project.write(file, STORED[file]);
  await page.goto((await project.serve({ file })).url);
  await fillStore(page, 'runsheet', 'drafts', { [draft.id]: { ...draft, root: project.root } });
  await page.reload();
  await button(page, 'Restore').click();
  await expect.poll(() => project.readJson(file)).toMatchObject({ ...draft.workflow, schemaVersion: '1.5.0' });
});
