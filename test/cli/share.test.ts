import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { chain, detailed, READER } from '../export/support.ts';
import { echoHook, START } from '../runs/support.ts';
import { CLI, createSandbox, realServer } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const PLUGIN = ['--target', 'claude-plugin', '--plugin-name', 'team', '--out', 'out'];
const helper = step('helper', 'subAgent', { description: 'Helps', prompt: 'Help.', agentDefinition: 'You help.' });
const check = step('check', 'shell', { command: 'cat "$NOTES"', env: { NOTES: '{{files.notes}}' }, required: true });

let project: ReturnType<typeof createSandbox>;
const run = (...args) => project.run(['export', ...args]);

beforeEach(() => {
  project = createSandbox();
  project.write('docs/notes.txt', 'Shipped notes\n');
  project.write('a.json', chain([check, helper], { attachments: [{ name: 'notes', path: 'docs/notes.txt' }] }));
  const steps = [detailed('m', READER, { a: 1 }), step('k', 'skill', { name: 'house-style' })];
  project.write('b.json', chain(steps, { id: 'b', name: 'Other', description: 'Runs !`ls`' }));
});
afterEach(() => project.remove());

describe('a plugin', () => {
  test('holds its workflows, names what they need, and has no secret', async () => {
    project.write('.mcp.json', { mcpServers: { calc: { command: 'calc', env: { TOKEN: 'hunter2' } } } });
    const { stdout, stderr } = await run('b.json', 'a.json', ...PLUGIN);
    const paths = stdout.match(/(?<=^created ).*/gm);
    expect(paths).toEqual([
      'skills/other/SKILL.md',
      'skills/sample/SKILL.md',
      'agents/sample-helper.md',
      'skills/sample/runsheet-plan.json',
      'hooks/hooks.json',
      'skills/sample/docs/notes.txt',
      '.claude-plugin/plugin.json',
      '.claude-plugin/marketplace.json',
      'README.md',
    ]);
    expect(stderr).toContain('The skill "house-style" is not included');
    expect(project.read('out/skills/sample/SKILL.md')).toContain('Run the sub-agent `team:sample-helper`');
    expect(project.read('out/README.md')).toMatch(/\/team:other.*\/team:sample.*team@team.*`calc`.*house-style/s);
    const all = [...paths, '.runsheet/exports/team.claude-plugin.json'].map((path) => project.read(`out/${path}`));
    expect(all.filter((text) => text.includes('hunter2') || text.includes(project.root))).toEqual([]);
    expect((await run('a.json', 'b.json', ...PLUGIN, '--check')).code).toBe(0);
  });

  test('names the command that pulls its hand edits', async () => {
    await run('a.json', ...PLUGIN);
    project.write('out/agents/sample-helper.md', project.read('out/agents/sample-helper.md').replace('You', 'We'));
    expect((await run('a.json', ...PLUGIN)).stderr).toContain('run runsheet pull a.json --out out\n');
    expect((await project.run(['pull', 'a.json', '--out', 'out'])).stdout).toContain('[-You-]{+We+} help.');
  });

  test('holds exactly the named workflows, and keeps what its author adds to the manifest', async () => {
    await run('a.json', 'b.json', ...PLUGIN);
    project.write('out/.claude-plugin/plugin.json', { name: 'team', version: '2.0.0' });
    expect(await run('b.json', ...PLUGIN)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('removed skills/sample/SKILL.md'),
    });
    expect(readdirSync(join(project.root, 'out/skills'))).toEqual(['other']);
    expect(project.readJson('out/.claude-plugin/plugin.json').version).toBe('2.0.0');
  });

  test.each([
    [['a.json', 'missing.json', ...PLUGIN], 'The plugin was left as it is'],
    [['a.json', 'twin.json', ...PLUGIN], 'Rename one of them'],
    [['a.json', ...PLUGIN.with(3, '../Team')], 'small letters'],
    [['a.json', ...PLUGIN.slice(0, 4)], '--out'],
    [['a.json', ...PLUGIN.slice(2)], '--target claude-plugin'],
    [['a.json', '--user', '--target', 'prompt'], 'Leave --target out'],
  ])('%j writes nothing', async (args, remedy) => {
    project.write('twin.json', chain([], { id: 'twin' }));
    const { code, stderr } = await run(...args);
    expect([code > 0, stderr, project.exists('out')]).toEqual([true, expect.stringContaining(remedy), false]);
  });
});

test('--user writes only to the user’s own folder, and spares another project’s skill there', async () => {
  const skill = join(project.home, '.claude/skills/sample/SKILL.md');
  expect((await run('a.json', '--user')).stdout).toContain(`created ${skill}`);
  expect(['.claude', '.runsheet'].map(project.exists)).toEqual([false, false]);
  expect((await run('a.json', '--user', '--check')).code).toBe(0);
  project.write('second/.mcp.json', {});
  project.write('second/a.json', chain([], { id: 'second' }));
  expect(await project.run(['export', 'a.json', '--user'], { folder: 'second' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`it is the export of ${join(project.root, 'a.json')}`),
  });
});

describe('a tracked skill in another project', { timeout: 60_000 }, () => {
  const copied = (from, to) => {
    cpSync(join(project.root, from), to, { recursive: true });
    return to;
  };
  test.each([
    ['from a plugin', PLUGIN, () => join(project.root, 'out/skills/sample')],
    ['from the user’s folder', ['--user'], () => join(project.home, '.claude/skills/sample')],
    [
      'copied from --out',
      ['--out', 'out'],
      (other) => copied('out/.claude/skills/sample', join(other, '.claude/skills/sample')),
    ],
  ])('%s runs once its commands and hooks are trusted there', async (_how, flags, install) => {
    project.write('a.json', {
      ...project.readJson('a.json'),
      mcpHooks: [echoHook('hello', START, 'Hello', { required: true })],
    });
    await project.run(['trust', 'a.json']);
    await run('a.json', ...flags);
    const other = join(project.home, 'other');
    mkdirSync(other);
    const skill = install(other);
    project.write('../home/.claude.json', { mcpServers: { everything: realServer('everything') } });
    symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
    const env = { ...project.env, CLAUDE_SESSION_ID: 'one', CLAUDE_SKILL_DIR: skill };
    const sh = (line) => spawnSync('sh', ['-c', line], { cwd: other, env, encoding: 'utf8' });
    const [start] = readFileSync(join(skill, 'SKILL.md'), 'utf8').match(/^runsheet step .*/gm);

    const refused = sh(start);
    expect([refused.status, refused.stderr]).toEqual([
      1,
      expect.stringMatching(/trusted this hook.*trusted the command/s),
    ]);
    expect(sh(/runsheet trust .*/.exec(refused.stderr)[0]).stdout).toMatch(/"hello", on workflowStart.*cat "\$NOTES"/s);
    const reply = sh(start).stdout;
    expect(sh('runsheet history --json').stdout).toContain('Shipped notes');
    expect(sh(/runsheet step \S+ helper/.exec(reply)[0]).status).toBe(0);
    expect(JSON.parse(sh('runsheet history --json').stdout)[0].status).toBe('completed');
  });
});
