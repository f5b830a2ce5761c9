// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { faultyServer } from '../test/mcp/support/faulty.ts';
import { remoteEverything, signInService } from '../test/mcp/support/listeners.ts';
import { realServer } from '../test/support/sandbox.ts';
import { workflowOf } from '../test/support/workflows.ts';
import { card } from './support/canvas.ts';
import { test as base, expect } from './support/fixtures.ts';
import {
  actionOf,
  button,
  chainOf,
  defineTrusted,
  expectAccessibleInBothThemes,
  finish,
  liveTools,
  textbox,
  wizard,
} from './support/mcp.ts';

const test = base.extend({
  atEnd: async ({ project: _ }, use) => {
    const tasks = [];
    await use((task) => tasks.push(task));
    for (const task of tasks) await task();
  },
});

const server = (page, name) => page.getByRole('region', { name: `Server ${name}`, exact: true });
const expectStatus = (page, name, status) =>
  expect(server(page, name).getByText(status, { exact: true })).toBeVisible();

async function openServers(page, project, workflow = workflowOf('start>end')) {
  const opened = await project.open(workflow);
  await button(page, 'Servers').click();
  return opened;
}

test('with no servers, one can be added', async ({ page, project }) => {
  await openServers(page, project);
  await expect(page.getByText('No MCP servers yet')).toBeVisible();
  await expectAccessibleInBothThemes(page);
  await button(page, 'Add a server').click();
  await button(page, 'Add and start').click();
  await expect(page.getByText('Enter the command that starts the server.')).toBeVisible();
  const memory = realServer('memory');
  await textbox(page, 'Name').fill('memory');
  await textbox(page, 'Command').fill(`"${memory.command}" "${memory.args[0]}"`);
  await textbox(page, 'Environment (optional)').fill('NOTE=a=b');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Add and start').click();
  await expectStatus(page, 'memory', 'Available');
  expect(project.readJson('.mcp.json')).toEqual({ mcpServers: { memory: { ...memory, env: { NOTE: 'a=b' } } } });

  await button(page, 'Add').click();
  await page.context().grantPermissions(['clipboard-write']);
  const snippet = JSON.stringify({ mcpServers: { memory: { command: 'node', args: ['other.js'] } } });
  await page.evaluate((text) => navigator.clipboard.writeText(text), snippet);
  await textbox(page, 'Name').press('ControlOrMeta+v');
  await expect(textbox(page, 'Command')).toHaveValue('node other.js');
  await button(page, 'Add and start').click();
  await expect(page.getByRole('alert')).toContainText('already has a server named "memory"');
});

test('closing the server dialog asks first, whichever field was changed', async ({ page, project }) => {
  await openServers(page, project);
  const changes = [
    () => textbox(page, 'Name').fill('memory'),
    () => page.getByLabel('Connection').selectOption('http'),
    () => textbox(page, 'Folder (optional)').fill('tools'),
  ];
  for (const change of changes) {
    await button(page, 'Add a server').click();
    await change();
    await button(page, 'Cancel').click();
    await expect(page.getByRole('alertdialog')).toContainText('Discard your changes?');
    await button(page, 'Discard').click();
  }

  await button(page, 'Add a server').click();
  await textbox(page, 'Folder (optional)').fill('tools');
  await textbox(page, 'Folder (optional)').clear();
  await button(page, 'Cancel').click();
  await expect(button(page, 'Add a server')).toBeFocused();
});

test('a project’s server starts only once trusted, and a change asks again', async ({ page, project }) => {
  project.write('.mcp.json', { mcpServers: { tools: faultyServer() } });
  await openServers(page, project);
  await expectStatus(page, 'tools', 'Untrusted');
  await expect(server(page, 'tools')).toContainText('faulty-server.mjs plain');
  await expectAccessibleInBothThemes(page);
  expect(project.exists('plain.pid')).toBe(false);
  await button(page, 'Trust and start').click();
  await expectStatus(page, 'tools', 'Available');

  project.write('.mcp.json', { mcpServers: { tools: faultyServer('pages') } });
  await button(page, 'Refresh').click();
  await expectStatus(page, 'tools', 'Untrusted');
  expect(project.exists('pages.pid')).toBe(false);

  await project.run(['trust', 'tools']);
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await expect(server(page, 'tools')).toContainText('3 tools');
});

test('each server shows its source and its trouble, and no secret reaches the page', async ({ page, project }) => {
  const replies = [];
  page.on(
    'response',
    (response) => response.url().includes('/api/servers') && replies.push(response.text().catch(() => '')),
  );
  project.write('../home/.cursor/mcp.json', {
    mcpServers: { memory: realServer('memory'), slow: realServer('memory') },
  });
  project.write('.vscode/mcp.json', '{ "servers": oops');
  await defineTrusted(project, {
    dies: { ...faultyServer('dies'), env: { API_TOKEN: 'hunter2-hunter2' } },
    slow: faultyServer('slow'),
    unset: { ...faultyServer(), env: { KEY: '${NOT_SET}' } },
  });
  await openServers(page, project);
  await expect(page.getByText('.vscode/mcp.json: It is not valid JSON')).toBeVisible();
  await expect(server(page, 'memory')).toHaveText(/^memory\d+ toolsAvailable$/);
  await expect(page.getByRole('region', { name: /^Server / }).last()).toHaveAccessibleName('Server memory');
  await button(page, 'memory').click();
  await expect(server(page, 'memory')).toContainText(/Available.*Cursor \(user\), ~\/.cursor\/mcp.json/);
  await expect(server(page, 'unset')).toContainText('NOT_SET, which is not set');
  await expect(server(page, 'dies')).toContainText(/Unavailable.*Cannot log in with ••••/);
  await expect(server(page, 'slow')).toContainText(/Unavailable.*OverridesCursor.*Still downloading/);
  await expectAccessibleInBothThemes(page);
  project.write('go', '');
  await expectStatus(page, 'slow', 'Available');
  const received = (await Promise.all(replies)).join();
  expect(received).toContain('Cannot log in');
  expect(received).not.toContain('hunter2');
});

test('a prompted input is asked for, remembered and forgotten', async ({ page, project, atEnd }) => {
  const { origin } = await remoteEverything(atEnd, { authorization: 'Bearer right-key' });
  project.write('.vscode/mcp.json', {
    inputs: [{ id: 'key', type: 'promptString', description: 'Your key', password: true }],
    servers: { web: { type: 'sse', url: `${origin}/sse`, headers: { Authorization: 'Bearer ${input:key}' } } },
  });
  await openServers(page, project);
  await button(page, 'Trust and connect').click();
  await expectStatus(page, 'web', 'Needs a value');
  await page.getByLabel('Your key').fill('wrong-key');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Connect').click();
  await expect(server(page, 'web')).toContainText('refused the credentials');

  await button(page, 'Forget them').click();
  await page.getByLabel('Your key').fill('right-key');
  await page.getByLabel('Remember on this computer').check();
  await button(page, 'Connect').click();
  await expectStatus(page, 'web', 'Available');
  expect((await project.run(['call', 'web', 'echo', '--args', '{"message": "hi"}'])).stdout).toBe('Echo: hi\n');
});

test('signs in through the browser, and out again', async ({ page, project, atEnd }) => {
  const { origin } = await remoteEverything(atEnd, { signIn: await signInService(atEnd) });
  await defineTrusted(project, { web: { type: 'http', url: `${origin}/mcp` } });
  await openServers(page, project);
  await expectStatus(page, 'web', 'Needs sign-in');
  await expectAccessibleInBothThemes(page);
  const opened = page.context().waitForEvent('page');
  await button(page, 'Sign in').click();
  const tab = await opened;
  await expect(tab.getByText('You are signed in')).toBeVisible();
  await tab.close();
  await expectStatus(page, 'web', 'Available');
  await expectAccessibleInBothThemes(page);
  await button(page, 'web').click();
  await button(page, 'Sign out').click();
  await expectStatus(page, 'web', 'Needs sign-in');
});

test('drift is shown for steps and hooks, and changes the file only when accepted', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const { echo, 'get-sum': sum } = await liveTools(project, 'everything');
  const properties = { a: { type: 'number' }, b: { type: 'string' } };
  const oldSum = actionOf(
    'everything',
    { ...sum, inputSchema: { ...sum.inputSchema, properties } },
    { a: 1, b: 'two' },
  );
  const oldEcho = actionOf('everything', { ...echo, description: 'Echoes back the old text' }, { message: 'hi' });
  const hook = {
    id: 'h',
    name: 'Announce',
    enabled: true,
    required: false,
    when: { event: 'workflowEnd' },
    action: oldEcho,
  };
  const steps = {
    sum: oldSum,
    echo: oldEcho,
    gone: actionOf('everything', { ...echo, name: 'shout' }, { message: 'hi' }),
  };
  const { file, saved } = await project.open(chainOf(steps, { mcpHooks: [hook] }));
  const before = project.read(file);
  await expect(card(page, 'sum')).toContainText('Invalid');
  await expect(card(page, 'echo')).toContainText('Changed');
  await expect(card(page, 'gone')).toContainText('Tool missing');

  await card(page, 'sum').click();
  await expect(page.getByText('changed from string to number')).toHaveText('"b" changed from string to number.');
  await expectAccessibleInBothThemes(page);
  expect(project.read(file)).toBe(before);
  await expect(page.getByRole('list', { name: 'Updating removes' })).toHaveText('b = "two". Must be a number.');
  await button(page, 'Update to match').click();
  await expect(page.getByText('Updated, but not valid yet. Fill in b.')).toBeVisible();
  await expect.poll(() => saved().nodes[1].data.parameterValues).toEqual({ a: 1 });
  expect(saved().nodes[1].data).toMatchObject({ inputSchema: sum.inputSchema, validationStatus: 'invalid' });

  await button(page, 'Servers').click();
  await expect(server(page, 'everything')).toContainText('The server has changed for 2 steps and 1 hook');
  // The step and the hook have the same change, so it is shown once.
  await expect(server(page, 'everything').locator('del')).toHaveCount(1);
  await expect(server(page, 'everything').locator('del')).toContainText('old');
  await expectAccessibleInBothThemes(page);
  await button(page, 'Update 1 step and 1 hook').click();
  await expect.poll(() => saved().mcpHooks[0].action).toEqual({ ...oldEcho, toolDescription: echo.description });
  expect(saved().nodes[2].data.toolDescription).toBe(echo.description);

  await button(server(page, 'everything'), 'gone').click();
  await page.getByRole('searchbox').fill('echo');
  await page.keyboard.press('Enter');
  await expect(textbox(page, 'message')).toHaveValue('hi');
  await finish(page);
  await expect(card(page, 'gone')).toContainText('Valid');
});

test('steps on a server with another name are rebound together', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const { echo } = await liveTools(project, 'everything');
  const [a, b] = ['one', 'two'].map((message) => actionOf('demo', echo, { message }));
  const { saved } = await project.open(chainOf({ a, b }));
  await expect(card(page, 'a')).toContainText('Not configured');
  await button(page, 'Export').click();
  await expect(page.getByText(/Claude Code.*"demo"|"demo".*Claude Code/)).toBeVisible();
  await button(page, 'Servers').click();
  await button(server(page, 'demo'), 'Rebind…').click();
  await expect(page.getByText('everything has every tool in use.')).toBeVisible();
  await expectAccessibleInBothThemes(page);
  await button(page, 'Rebind').click();
  await expect(card(page, 'b')).toContainText('Valid');
  await expect
    .poll(() =>
      saved()
        .nodes.slice(1, 3)
        .map(({ data }) => data),
    )
    .toMatchObject([a, b].map((action) => ({ ...action, serverId: 'everything' })));
});

test('a server that is down neither changes nor blocks a saved step', async ({ page, project }) => {
  await defineTrusted(project, { notes: faultyServer('dies') });
  const tool = { name: 'search', inputSchema: { type: 'object', properties: { query: { type: 'string' } } } };
  const workflow = chainOf({ a: actionOf('notes', tool, { query: 'tides' }) });
  const { file, saved } = await project.open(workflow);
  await expect(card(page, 'a')).toContainText('Unavailable');
  await card(page, 'a').dblclick();
  await finish(page);
  await textbox(page, 'Title').fill('Look it up');
  await expect.poll(() => saved().nodes[1].data).toEqual({ ...workflow.nodes[1].data, label: 'Look it up' });
  expect(saved().connections).toEqual(workflow.connections);
  expect((await project.run(['export', file])).code).toBe(0);
});

test('a server of .mcp.json is restarted, edited and removed', async ({ page, project }) => {
  await defineTrusted(project, { one: { ...faultyServer(), cwd: '.', env: { API_KEY: 'hunter2-hunter2' } } });
  await openServers(page, project);
  await expectStatus(page, 'one', 'Available');
  await expect(server(page, 'one')).toContainText('Claude Code ignores "cwd"');
  const act = async (name) => {
    await button(page, 'Actions for one').click();
    await page.getByRole('menuitem', { name }).click();
  };
  for (const restart of [
    () => act('Restart'),
    () =>
      button(page, 'Refresh')
        .click()
        .then(() => button(page, 'Restart').click()),
  ]) {
    const pid = project.read('plain.pid');
    await restart();
    await expect.poll(() => project.read('plain.pid')).not.toBe(pid);
    await expectStatus(page, 'one', 'Available');
  }

  await act('Edit…');
  await expect(textbox(page, 'Environment (optional)')).toHaveValue(/^API_KEY=••\d••$/);
  await textbox(page, 'Command').fill((await textbox(page, 'Command').inputValue()).replace(/plain$/, 'pages'));
  await expectAccessibleInBothThemes(page);
  await button(page, 'Save').click();
  await expect(server(page, 'one')).toContainText('3 tools');
  expect(project.readJson('.mcp.json').mcpServers.one.env).toEqual({ API_KEY: 'hunter2-hunter2' });

  await act('Remove…');
  await button(page, 'Remove').click();
  await expect(page.getByText('No MCP servers yet')).toBeVisible();
});

test('a restart that fails says so', async ({ page, project }) => {
  const memory = realServer('memory');
  project.write('server.mjs', `await import(${JSON.stringify(memory.args[0])});`);
  await defineTrusted(project, { one: { command: memory.command, args: ['server.mjs'] } });
  await openServers(page, project);
  await expectStatus(page, 'one', 'Available');
  project.write('server.mjs', 'process.exit(3);');
  await button(page, 'Actions for one').click();
  await page.getByRole('menuitem', { name: 'Restart' }).click();
  await expect(page.getByText('one did not restart.')).toBeVisible();
  await expect(page.getByText('Restarted one')).toBeHidden();
});

test('a step notices that its server was renamed, also after the wizard has been closed', async ({ page, project }) => {
  await defineTrusted(project, { everything: realServer('everything') });
  const { echo } = await liveTools(project, 'everything');
  await project.open(chainOf({ say: actionOf('everything', echo, { message: 'Hello' }) }));
  await expect(card(page, 'say')).toContainText('Valid');
  await card(page, 'say').dblclick();
  await expect(wizard(page)).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(wizard(page)).toBeHidden();
  project.write('.mcp.json', { mcpServers: { renamed: realServer('everything') } });
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await expect(card(page, 'say')).toContainText('Not configured');
});
