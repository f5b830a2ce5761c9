import { expect, it } from 'vitest';
import { BROWSER_CHECKS, DATABASE_TASK, phased, placed, projectWith, UI_TASK } from '../policy/support.ts';
import { workflowOf } from '../support/workflows.ts';

const FILE = 'flows/sample.json';
const NEXUS = 'name: ship\nphases:\n  - id: code\n  - id: validate\n';
const inject = (project, task, ...flags) => project.run(['inject', FILE, '--task', task, ...flags]);

it('is a dry run that shows the analysis, and the hooks by phase with their reasons', async () => {
  const project = projectWith({ [FILE]: phased() });
  const before = project.read(FILE);
  const { code, stdout, stderr } = await inject(project, DATABASE_TASK);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Intent: +database-change/);
  expect(stdout).toMatch(/execute:\n {2}mcp-supabase\/database-migration \(required\).*validate:.*Policy 12\.1/s);
  expect(stderr).toMatch(/MCP_SERVER_UNKNOWN.*Add --write/s);
  expect(project.read(FILE)).toBe(before);
});

it('prints JSON, without the hooks that it skips', async () => {
  const project = projectWith({ [FILE]: phased(), '.mcp.json': { mcpServers: { supabase: { command: 'none' } } } });
  const { stdout, stderr } = await inject(project, DATABASE_TASK, '--json', '--skip-optional');
  const reason = expect.stringContaining('"migration"');
  expect(JSON.parse(stdout)).toMatchObject({
    analysis: { intent: 'database-change', complexity: 'small', technologies: ['database', 'migration'] },
    hooks: [
      { phase: 'execute', plugin: 'mcp-supabase', hook: 'database-migration', required: true, reason },
      { phase: 'validate', plugin: 'mcp-supabase', hook: 'security-audit', required: true, reason },
    ],
    problems: [],
  });
  expect(stderr).toBe('');
});

it('writes once, keeping line ends and unknown fields', async () => {
  const project = projectWith({ [FILE]: JSON.stringify({ ...phased(), mine: 1 }, null, 2).replaceAll('\n', '\r\n') });
  expect(await inject(project, UI_TASK, '--write')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/3 new hooks/),
  });
  const written = project.read(FILE);
  expect(written).toContain('"mine": 1,\r\n');
  expect(placed(JSON.parse(written))).toEqual(BROWSER_CHECKS.map((hook) => `check ${hook}`));
  expect(await inject(project, UI_TASK, '--write')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/no change/),
  });
  expect(project.read(FILE)).toBe(written);
});

it('asks about a missing phase, and writes nothing until it is told', async () => {
  const project = projectWith({ [FILE]: workflowOf('start>a a>end') });
  const before = project.read(FILE);
  const asked = await inject(project, DATABASE_TASK, '--write');
  expect(asked).toMatchObject({ code: 1, stderr: expect.stringMatching(/PHASE_MISSING.*--place execute=STEP/s) });
  expect(project.read(FILE)).toBe(before);
  await inject(project, DATABASE_TASK, '--write', '--skip-optional', '--place', 'execute=a', '--add-phases');
  expect(placed(project.readJson(FILE))).toEqual(['a database-migration', 'phase-validate security-audit']);
});

it('says where it added a step, which makes parallel paths wait for each other', async () => {
  const flow = workflowOf('start>x start>y x>a y>b a>end b>end');
  const nodes = flow.nodes.map((node) => (['a', 'b'].includes(node.id) ? { ...node, phase: 'validate' } : node));
  const project = projectWith({ [FILE]: { ...flow, nodes } });
  const { stderr } = await inject(project, DATABASE_TASK, '--write', '--skip-optional', '--add-phases');
  expect(stderr).toContain('The step "execute" was added after "x" and "y", before "a" and "b".');
});

it.each([
  ['ship.yml', NEXUS, 'ship'],
  ['.vscode/workflows/sample.json', JSON.stringify({ ...phased(), schemaVersion: undefined }), 'sample'],
])('never writes %s, but one copy of it', async (file, text, name) => {
  const project = projectWith({ [file]: text });
  for (const task of [UI_TASK, UI_TASK, 'check RLS']) {
    expect((await project.run(['inject', file, '--task', task, '--write'])).code).toBe(0);
  }
  expect(project.read(file)).toBe(text);
  expect(project.readJson(`.runsheet/workflows/${name}.json`).mcpHooks).toHaveLength(4);
  expect(project.exists(`.runsheet/workflows/${name}-2.json`)).toBe(false);
});

it.each([
  [[], /required option '--task/],
  [['--task', ' '], /Describe the task/],
  [['--task', 'x', '--place', 'execute'], /with = between/],
  [['--task', 'x', '--add', 'nothing'], /no plugin "nothing"/],
])('refuses the usage %j', async (flags, message) => {
  const result = await projectWith({ [FILE]: phased() }).run(['inject', FILE, ...flags]);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

it('names a broken manifest, with no stack trace', async () => {
  const project = projectWith({ [FILE]: phased(), '.runsheet/plugins/bad.yml': 'name: [' });
  const { code, stderr } = await inject(project, UI_TASK);
  expect(code).toBe(2);
  expect(stderr).toMatch(/^\.runsheet\/plugins\/bad\.yml: The YAML is broken at line 1, column 8: .*\n$/);
});

it.each([
  ['.runsheet/policies.yml/a', '.runsheet/policies.yml is a folder. Put a YAML file in its place.\n'],
  ['.runsheet/plugins/a.yml/a', '.runsheet/plugins/a.yml is a folder. Put a YAML file in its place.\n'],
  ['.runsheet/plugins', '.runsheet/plugins must be a folder that you can read. Correct it, or remove it.\n'],
])('names what it cannot read by its path in the project, given a file at %s', async (path, stderr) => {
  const project = projectWith({ [FILE]: phased(), [path]: '' });
  expect(await inject(project, UI_TASK)).toMatchObject({ code: 2, stderr });
});

it('finds its copy again where another workflow has the name', async () => {
  const other = workflowOf('start>end', [], { name: 'ship' });
  const project = projectWith({ 'ship.yml': NEXUS, '.runsheet/workflows/ship.json': other });
  for (const task of [UI_TASK, 'check RLS']) await project.run(['inject', 'ship.yml', '--task', task, '--write']);
  expect(project.readJson('.runsheet/workflows/ship.json')).toEqual(other);
  expect(project.readJson('.runsheet/workflows/ship-2.json').mcpHooks).toHaveLength(4);
  expect(project.exists('.runsheet/workflows/ship-3.json')).toBe(false);
});
