import { realServer } from '../test/support/sandbox.ts';
import { card, drag, dragFromPalette, expectWires, onCanvas, onWire, port } from './support/canvas.ts';
import { expect, test } from './support/fixtures.ts';
import { button, choose, finish, radio, textbox, wizard } from './support/mcp.ts';

const FILE = '.runsheet/workflows/untitled.json';
const INTENT = 'Add up the two numbers in the echoed message';
const TASK = 'Fetch a tiny image and describe what it shows';

const olderFile = {
  schemaVersion: '1.2.0',
  id: 'older',
  name: 'older',
  description: 'Echoes a greeting',
  version: '1.0.0',
  nodes: [
    { id: 's', type: 'start', name: 'start', position: { x: 0, y: 0 }, data: {} },
    {
      id: 'm',
      type: 'mcp',
      name: 'greet',
      position: { x: 240, y: 0 },
      data: {
        serverId: 'everything',
        toolName: 'echo',
        toolDescription: 'Echoes back the input string',
        parameters: [{ name: 'message', type: 'string', description: 'Message to echo', required: true }],
        parameterValues: { message: 'From an older file' },
        validationStatus: 'valid',
      },
    },
    { id: 'e', type: 'end', name: 'end', position: { x: 640, y: 0 }, data: {} },
  ],
  connections: [
    { id: 'c1', from: 's', to: 'm', fromPort: 'out', toPort: 'input' },
    { id: 'c2', from: 'm', to: 'e', fromPort: 'output', toPort: 'in' },
  ],
};

async function writeExport(page, name, files) {
  if (!(await button(page, 'Write to project').isVisible())) await button(page, 'Export').click();
  await button(page, 'Write to project').click();
  await button(page.getByRole('dialog'), `Write ${files}`).click();
  await expect(page.getByText(`Exported. Run /${name} in Claude Code.`)).toBeVisible();
}

const argumentsIn = (markdown) => JSON.parse(/```json\n([^`]*)```/.exec(markdown)[1]);

test('draws a branch with an MCP step in each mode, reloads, imports an older file, and exports both', async ({
  page,
  project,
}) => {
  test.slow();
  project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });
  await page.goto((await project.serve()).url);
  await button(page, 'Blank workflow').click();
  await expect(page.locator('.react-flow__node')).toHaveCount(2);

  const saved = () => project.readJson(FILE);
  const node = (name) => saved().nodes.find((one) => one.name === name);
  const cardOf = (name) => card(page, node(name).id);
  const showEverything = () => button(page, 'Show everything').click();
  async function dropBeforeEnd(title) {
    await showEverything();
    const wire = saved().connections.find(({ to }) => to === node('end').id);
    await dragFromPalette(page, title, await onWire(page, wire.id));
  }

  await test.step('a detailed step, on a server that must be trusted first', async () => {
    await dropBeforeEnd('MCP tool');
    await choose(page, 'Detailed');
    await radio(page, 'everything').check();
    await expect(wizard(page)).toContainText('server-everything');
    await expect(button(page, 'Next')).toBeDisabled();
    await button(page, 'Trust and start').click();
    await button(page, 'Next').click();
    await choose(page, 'echo');
    await expect(button(page, 'Finish')).toBeDisabled();
    await textbox(page, 'message').fill('2 and "3"');
    await finish(page);
    await expectWires(saved, 'start>echo echo>end');
  });

  await test.step('a branch', async () => {
    await dropBeforeEnd('If / else');
    await textbox(page, 'Condition').first().fill('The echo holds two numbers');
    await expect.poll(() => node('if-else')?.data.branches[0].condition).toBe('The echo holds two numbers');
  });
  const [yes, no] = node('if-else').data.branches.map(({ id }) => id);

  await test.step('natural-language parameters on one side', async () => {
    await dropBeforeEnd('MCP tool');
    for (const choice of ['Natural-language parameters', 'everything', 'get-sum']) await choose(page, choice);
    await textbox(page, 'Describe the arguments').fill(INTENT);
    await finish(page);
    await expectWires(saved, `start>echo echo>if-else if-else.${yes}>get-sum get-sum>end`);
  });

  await test.step('full natural language on the other, wired by hand', async () => {
    await showEverything();
    await dragFromPalette(page, 'MCP tool', await onCanvas(page, 0.68, 0.72));
    for (const choice of ['Full natural language', 'everything']) await choose(page, choice);
    await textbox(page, 'Describe the task').fill(TASK);
    await finish(page);
    await expect.poll(() => node('everything-task')).toBeDefined();
    await showEverything();
    await drag(page, port(cardOf('if-else'), 'No'), cardOf('everything-task'));
    await drag(page, port(cardOf('everything-task')), cardOf('end'));
    await expectWires(
      saved,
      `start>echo echo>if-else if-else.${yes}>get-sum get-sum>end if-else.${no}>everything-task everything-task>end`,
    );
  });

  await test.step('all of it is there after a reload', async () => {
    await expect(page.getByLabel('Save state')).toHaveText('Saved');
    const before = project.read(FILE);
    await page.reload();
    await showEverything();
    await expect(page.locator('[data-wire]')).toHaveCount(6);
    await expect(cardOf('echo')).toContainText(/everything › echo.*Detailed.*1 param.*Valid/);
    await expect(cardOf('get-sum')).toContainText(/everything › get-sum.*NL params.*2 params.*Valid/);
    await expect(cardOf('everything-task')).toContainText(/everything › any tool.*Full NL.*\d+ tools.*Valid/);
    expect(project.read(FILE)).toBe(before);
  });

  await test.step('the export holds the order and each mode', async () => {
    await writeExport(page, 'untitled', '2 files');
    const skill = project.read('.claude/skills/untitled/SKILL.md');
    const [, detailed, branch, described, full] = skill.split(/^### /m);
    const nameOf = (section) => /^[\w-]+/.exec(section)[0];
    expect(detailed).toContain('`mcp__everything__echo`');
    expect(argumentsIn(detailed)).toEqual({ message: '2 and "3"' });
    expect(detailed).toContain('Validation status: valid');
    expect(detailed).toContain('`message` (string, required)');
    expect(branch).toMatch(new RegExp(`The echo holds two numbers.*→ .${nameOf(described)}.$`, 'im'));
    expect(branch).toMatch(new RegExp(`otherwise.*→ .${nameOf(full)}.$`, 'im'));

    expect(described).toContain('`mcp__everything__get-sum`');
    expect(described).toContain(`> ${INTENT}`);
    expect(described).toContain(
      '<!-- MCP Tool Call: Natural Language Parameter Mode -->\n<!-- Server: everything -->\n<!-- Tool: get-sum -->',
    );
    expect(JSON.parse(/<!-- Parameter Schema: (.*) -->/.exec(described)[1]).required).toEqual(['a', 'b']);
    expect(described).toContain(`<!-- User Intent: "${INTENT}" -->`);

    expect(full).toContain(`> ${TASK}`);
    expect(full).toContain(
      '<!-- MCP Tool Selection: Full Natural Language Mode -->\n<!-- Server: everything -->\n<!-- Available Tools: -->',
    );
    const offered = JSON.parse((await project.run(['tools', 'everything', '--json'])).stdout);
    const listed = [...full.matchAll(/^<!-- - (\S+) \(.+\) -->$/gm)].map(([, name]) => name);
    expect(listed).toContain('get-tiny-image');
    expect(listed.sort()).toEqual(offered.map(({ name }) => name).sort());
    expect(full).toContain(`<!-- User Intent: "${TASK}" -->`);

    expect((await project.run(['export', FILE, '--stdout'])).stdout).toBe(skill);
  });

  await test.step('a v1.2.0 file opens as detailed, and exports', async () => {
    await page.getByRole('link', { name: 'All workflows' }).click();
    await button(page, 'Import').click();
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('button', { name: 'Choose files' }).click();
    const buffer = Buffer.from(JSON.stringify(olderFile));
    await (await chooser).setFiles({ name: 'older.json', mimeType: 'application/json', buffer });
    await button(page, 'Done').click();
    await expect(card(page, 'm')).toContainText(/everything › echo.*Detailed.*1 param.*Valid/);
    expect(project.readJson('.runsheet/workflows/older.json').nodes[1].data.mode).toBe('detailed');

    await writeExport(page, 'older', '1 file');
    const skill = project.read('.claude/skills/older/SKILL.md');
    expect(skill).toContain('`mcp__everything__echo`');
    expect(argumentsIn(skill)).toEqual({ message: 'From an older file' });
  });
});
