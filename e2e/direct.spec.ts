import { realServer } from '../test/support/sandbox.ts';
import { card } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { actionOf, button, chainOf, defineTrusted, finish, liveTools, textbox, wizard } from './support/mcp.ts';

const FILE = '.runsheet/workflows/sample.json';

test('a direct step is trusted by the user’s own choice and edits, and not by a change on disk', async ({
  page,
  project,
}) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const { echo } = await liveTools(project, 'everything');
  const { saved } = await project.open(chainOf({ greet: actionOf('everything', echo, { message: 'Hello' }) }));
  const dataOf = () => saved().nodes[1].data;

  await card(page, 'greet').click();
  await page.getByRole('checkbox', { name: /^Direct/ }).check();
  await expect(card(page, 'greet')).toContainText('Direct');
  await button(page, 'Edit').click();
  await textbox(wizard(page), 'message').fill('Goodbye');
  await finish(page);
  await expect.poll(dataOf).toMatchObject({ direct: true, parameterValues: { message: 'Goodbye' } });
  await expect(button(page, 'Trust this call')).toBeHidden();
  expect((await project.run(['run', FILE])).stdout).toContain('Echo: Goodbye');

  project.write(FILE, project.read(FILE).replace('Goodbye', 'Changed'));
  await expect(button(page, 'Trust this call')).toBeVisible();
  await button(page, 'Trust this call').click();
  await expect(button(page, 'Trust this call')).toBeHidden();
  expect((await project.run(['run', FILE])).stdout).toContain('Echo: Changed');
});
