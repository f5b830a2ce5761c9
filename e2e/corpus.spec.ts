import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/fixtures.ts';

const folder = process.env.RUNSHEET_CORPUS;

// Only what is in view is drawn.
test.use({ viewport: { width: 4000, height: 2400 } });

test('every real workflow opens from the first screen, and draws all of its wires', async ({ page, project }) => {
  test.skip(!folder, 'RUNSHEET_CORPUS is not set');
  const names = readdirSync(folder).filter((name) => name.endsWith('.json'));
  for (const name of names) project.write(`.vscode/workflows/${name}`, readFileSync(join(folder, name)));
  await page.goto((await project.serve()).url);
  await expect(page.getByRole('region', { name: 'Older workflows' }).getByRole('link')).toHaveCount(names.length);

  for (const name of names) {
    const written = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    const { nodes, connections } = written.workflow ?? written;
    await page.locator(`a[href$="/${name}"]`).click();
    await page.getByRole('button', { name: /^Show everything/ }).click();
    await expect(page.locator('.react-flow__node'), name).toHaveCount(nodes.length);
    await expect(page.locator('.react-flow__edge'), name).toHaveCount(connections.length);
    await page.goBack();
  }
  expect(project.exists('.runsheet')).toBe(false);
});
