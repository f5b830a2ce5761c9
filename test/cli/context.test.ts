import { afterEach, beforeEach, expect, test } from 'vitest';
import { chain, delegated, detailed, plainText, READER, readMarkdown, WRITER } from '../export/support.ts';
import { createSandbox } from '../support/sandbox.ts';

let project: ReturnType<typeof createSandbox>;

beforeEach(() => {
  project = createSandbox();
  const server = { serverId: 'my.calc' };
  const nodes = [
    detailed('調査', READER, { a: 1 }, server),
    delegated('修正', [WRITER, READER], 'Save the total of the report', server),
  ];
  project.write('.runsheet/workflows/w.json', chain(nodes, { name: 'My flow!' }));
  project.write('.mcp.json', {
    mcpServers: { 'my.calc': { command: 'calc', env: { TOKEN: 'hunter2-secret' } }, unused: { command: 'x' } },
  });
});
afterEach(() => project.remove());

test('describes the servers and tools that the workflows use, without secrets', async () => {
  const { stdout } = await project.run(['context', '--stdout']);
  const { blocks } = readMarkdown(stdout);
  expect(blocks.filter(({ type }) => type === 'heading').map(plainText)).toEqual([
    ...['MCP Server Integration', 'Configuration', 'Read-only tools'],
    ...['Usage examples', 'My_flow', 'My_flow__2', 'Write tools'],
  ]);
  expect(JSON.parse(blocks[3].value)).toEqual({
    mcpServers: { 'my.calc': { command: 'calc', args: [], env: { TOKEN: `\${TOKEN}` } } },
  });
  expect(stdout).toContain('| `mcp__my_calc__get-sum` | Adds two numbers | `a`; optional: `b` |');
  expect(stdout.split('### Write tools')[1]).toMatch(/only when the user asks.*`mcp__my_calc__save`/s);
  expect(project.exists('CONTEXT.md')).toBe(false);
});

test('replaces only its own section, and keeps the line ends', async () => {
  const above = '\ufeff# Notes\r\n\r\n```\r\n## MCP Server Integration\r\n```\r\n';
  project.write('CONTEXT.md', above);
  await project.run(['context']);
  const whole = `${project.read('CONTEXT.md')}\r\nA remark.\r\n\r\n## Later\r\n`;
  project.write('CONTEXT.md', whole);
  const workflow = project.read('.runsheet/workflows/w.json');
  project.write('.runsheet/workflows/w.json', workflow.replaceAll('Adds two numbers', 'Old'));
  await project.run(['context']);
  expect(project.read('CONTEXT.md')).toContain('| Old |');
  project.write('.runsheet/workflows/w.json', workflow);
  expect((await project.run(['context'])).stdout).toBe('updated CONTEXT.md\n');
  expect(project.read('CONTEXT.md')).toBe(whole);
  expect(whole.startsWith(above) && !/[^\r]\n/.test(whole)).toBe(true);
  expect((await project.run(['context'])).stdout).toBe('unchanged CONTEXT.md\n');
});

test('keeps a copy of a hand-written section that it replaces', async () => {
  const before = '## MCP Server Integration\n\nBy hand.\n\n## Later\n';
  project.write('CONTEXT.md', before);
  await project.run(['context']);
  expect(project.read('CONTEXT.md')).toMatch(/^## MCP Server Integration\n\n### Configuration.*-->\n\n## Later\n$/s);
  expect(project.read('.runsheet/context-before.md')).toBe(before);
});

test.each(['My note.', '## My heading\n\nMy note.'])('stops at %j inside its section, until --force', async (note) => {
  await project.run(['context']);
  const written = project.read('CONTEXT.md');
  for (const backup of ['context-before.md', 'context-before-2.md']) {
    const edited = written.replace('### Write tools', `${note} ${backup}\n\n### Write tools`);
    project.write('CONTEXT.md', edited);
    expect(await project.run(['context'])).toMatchObject({ code: 1, stderr: expect.stringContaining('by hand') });
    expect(project.read('CONTEXT.md')).toBe(edited);
    expect((await project.run(['context', '--force'])).stderr).toContain(backup);
    expect([project.read('CONTEXT.md'), project.read(`.runsheet/${backup}`)]).toEqual([written, edited]);
  }
});

test('keeps a copy where the end mark of format 1.3.0 cannot show hand edits', async () => {
  const mark = '<!-- End of the section that runsheet context writes. Edits inside it are overwritten. -->';
  const before = `## MCP Server Integration\n\n## Mine\n\n${mark}\n\nBelow.\n`;
  project.write('CONTEXT.md', before);
  expect((await project.run(['context'])).code).toBe(0);
  expect(project.read('CONTEXT.md').match(/^## .*|<!-- End|Below/gm)).toEqual([
    '## MCP Server Integration',
    '<!-- End',
    'Below',
  ]);
  expect(project.read('.runsheet/context-before.md')).toBe(before);
});

test.each([['# Notes\n\n```\nopen'], [Buffer.from('caf\xe9', 'latin1')], [Buffer.from('\ufeff# Notes', 'utf16le')]])(
  'leaves a file alone that it cannot add to safely',
  async (content) => {
    project.write('CONTEXT.md', content);
    expect((await project.run(['context'])).code).toBe(1);
    expect(project.read('CONTEXT.md')).toBe(String(content));
  },
);

test('a workflow that cannot be read is named by its path in the project', async () => {
  project.write('.runsheet/workflows/broken.json', '{');
  const { stderr } = await project.run(['context', '--stdout']);
  expect(stderr).toContain('Left out: .runsheet/workflows/broken.json: ');
});
