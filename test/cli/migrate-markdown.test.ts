// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are shell variables
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { importWorkflow } from '../../src/operations/import.ts';
import { TOKENS } from '../secrets/support.ts';
import { createSandbox } from '../support/sandbox.ts';

const sandbox = createSandbox();
afterAll(sandbox.remove);

function scratchProject() {
  const project = createSandbox();
  onTestFinished(project.remove);
  return project;
}

const TEXT =
  '---\ndescription: Tidies\n---\n1. Read notes.md and linked.md\n2. Run ./scripts/tidy.sh and [check](scripts/check.sh)\n';

test('a skill of the project keeps its files where they are', async () => {
  const [skill, out] = ['.claude/skills/tidy/SKILL.md', '.runsheet/workflows/tidy.json'];
  sandbox.write(skill, TEXT);
  sandbox.write('.claude/skills/tidy/notes.md', 'Notes');
  expect((await sandbox.run(['migrate', skill, '-o', skill])).stderr).toContain('never writes');
  expect((await sandbox.run(['migrate', skill, '-o', out])).stderr).toMatch(/FILE_MISSING.*scripts\/check\.sh/);
  expect((await sandbox.run(['export', out])).code).toBe(0);
  expect(sandbox.read(skill)).toBe(TEXT);

  sandbox.write(out, { ...sandbox.readJson(out), name: 'renamed' });
  expect((await sandbox.run(['export', out])).code).toBe(0);
  for (const name of ['tidy', 'renamed']) expect(sandbox.read(`.claude/skills/${name}/notes.md`)).toBe('Notes');
});

test("a personal skill's files are copied into the project, but none that a link brings in", async () => {
  const folder = join(sandbox.home, '.claude/skills/mine');
  mkdirSync(join(folder, 'scripts'), { recursive: true });
  writeFileSync(join(folder, 'SKILL.md'), TEXT);
  writeFileSync(join(folder, 'scripts/tidy.sh'), 'ls');
  chmodSync(join(folder, 'scripts/tidy.sh'), 0o755);
  writeFileSync(join(sandbox.home, 'private.md'), 'Private');
  symlinkSync(join(sandbox.home, 'private.md'), join(folder, 'linked.md'));
  const out = '.runsheet/workflows/mine.json';
  await sandbox.run(['migrate', join(folder, 'SKILL.md'), '-o', out]);
  const path = '.runsheet/attachments/mine/scripts/tidy.sh';
  expect(sandbox.readJson(out).attachments).toEqual([{ name: 'tidy', path, as: 'scripts/tidy.sh' }]);
  expect(statSync(join(sandbox.root, path)).mode & 0o100).toBe(0o100);
});

test('a "!" command is exported only with trust, which a check does not need and an edit ends', async () => {
  const [command, out] = ['.claude/commands/status.md', '.runsheet/workflows/status.json'];
  const run = (...flags) => sandbox.run(['export', out, '--target', 'claude-command', ...flags]);
  sandbox.write('status.md', 'Explain !`grep TODO $ARGUMENTS`');
  await sandbox.run(['migrate', 'status.md', '-o', out]);
  for (const flags of [[], ['--force'], ['--stdout']]) {
    expect(await run(...flags)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(`runsheet trust ${out}`),
    });
  }
  expect(sandbox.exists(command)).toBe(false);

  sandbox.write(command, 'Explain !`grep TODO $ARGUMENTS`');
  expect((await run('--check')).code).toBe(0);
  expect((await sandbox.run(['trust', out])).stdout).toContain('!`grep TODO $ARGUMENTS`');
  expect((await run()).code).toBe(0);
  sandbox.write(out, sandbox.read(out).replace('grep TODO', 'rm'));
  expect((await run()).stderr).toContain('runsheet trust');
});

describe('the files of a skill', () => {
  const FILES = ['.hidden', 'my notes.txt', 'scripts/helper.py', 'scripts/run.py'];
  const IGNORED = ['.env', 'node_modules/a/index.js', 'scripts/token.json'];
  const RULES = '.env\nnode_modules/\ntoken.json\n';

  async function attachedIn(project, rulesFile) {
    project.write(rulesFile, RULES);
    project.write('demo/SKILL.md', 'Load ./.env, and run scripts/run.py with [this](scripts/token.json).');
    for (const path of [...FILES, ...IGNORED]) project.write(`demo/${path}`, 'x');
    const { stdout, stderr } = await project.run(['migrate', 'demo/SKILL.md']);
    expect(stderr.match(/(?<=FILE_NOT_ATTACHED: ")[^"]+/g)).toEqual(['.env', 'node_modules/', 'scripts/token.json']);
    return JSON.parse(stdout).attachments.map(({ as }) => as);
  }

  test('are all attached, except those that git ignores', async () => {
    const project = scratchProject();
    execFileSync('git', ['init', '--quiet'], { cwd: project.root });
    expect(await attachedIn(project, '.gitignore')).toEqual(FILES);
  });

  test("follow the folder's own .gitignore outside a repository", async () => {
    expect(await attachedIn(scratchProject(), 'demo/.gitignore')).toEqual(['.gitignore', ...FILES]);
  });

  test('follow the same rules when a browser sends them', async () => {
    const project = scratchProject();
    project.write('.gitignore', '.env\n');
    const files = { '.env': 'x', '.gitignore': 'token.json\n', 'a/token.json': 'x', 'a/run.py': 'x' };
    const others = new Map(Object.entries(files).map(([path, text]) => [`demo/${path}`, Buffer.from(text)]));
    const { workflow } = await importWorkflow(project.root, Buffer.from('Go.'), 'demo/SKILL.md', others);
    expect(workflow.attachments.map(({ as }) => as)).toEqual(['.gitignore', 'a/run.py']);
    expect(project.exists('.runsheet/attachments/demo/.env')).toBe(false);
  });
});

test("a plugin's command takes its scripts into a plugin, and warns in any other target", async () => {
  const project = scratchProject();
  const text = 'Run ${CLAUDE_PLUGIN_ROOT}/scripts/run.py.\n';
  project.write('tools/commands/check.md', text);
  for (const name of ['run', 'helper']) project.write(`tools/scripts/${name}.py`, name);
  expect((await project.run(['migrate', 'tools/commands/check.md', '-o', 'w.json'])).stderr).toContain(
    'PLUGIN_ROOT_USED',
  );
  expect((await project.run(['export', 'w.json', '--target', 'claude-command'])).stderr).toContain(
    'Export it as a plugin',
  );
  const plugin = ['export', 'w.json', '--target', 'claude-plugin', '--plugin-name', 'team', '--out', 'team'];
  await project.run(plugin);
  expect(project.read('team/skills/check/SKILL.md')).toBe(text);
  expect(project.read('team/scripts/helper.py')).toBe('helper');
  project.write('tools/scripts/helper.py', 'changed');
  expect((await project.run(plugin)).code).toBe(0);
});

test.each([
  ['.claude/commands/git/ship_it.md', (text) => Buffer.from(text)],
  ['.claude/skills/My Skill/SKILL.md', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
  ['.agents/skills/wide/SKILL.md', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('%s is up to date once opened, and then takes an edit in place', async (path, saved) => {
  const project = scratchProject();
  const text = '---\nname: other\n---\n1. Build\n2. Ship\n';
  mkdirSync(dirname(join(project.root, path)), { recursive: true });
  writeFileSync(join(project.root, path), saved(text));
  await project.run(['migrate', path, '-o', 'w.json']);
  expect(await project.run(['export', 'w.json'])).toMatchObject({ code: 0, stdout: `unchanged ${path}\n` });
  project.write('w.json', project.read('w.json').replace('2. Ship', '2. Sail'));
  expect(await project.run(['export', 'w.json'])).toMatchObject({ code: 0, stdout: `updated ${path}\n` });
  expect(readFileSync(join(project.root, path))).toEqual(saved(text.replace('Ship', 'Sail')));
});

test('a key in a step’s title is in no name, id or note', async () => {
  const key = TOKENS.aws(1);
  sandbox.write('deploy.md', `---\nname: deploy\n---\n\n1. Use ${key} now.\n2. Ship it.\n`);
  const { stdout, stderr } = await sandbox.run(['migrate', 'deploy.md']);
  expect(JSON.parse(stdout).nodes.map(({ name }) => name)).toEqual(['start', 'prompt', 'ship-it', 'end']);
  expect((stdout + stderr).toUpperCase()).not.toContain(key);
}, 30_000);

test("a plugin's command attaches a file of the skill that has its name", async () => {
  const project = scratchProject();
  project.write('tools/commands/review.md', 'Read ${CLAUDE_PLUGIN_ROOT}/skills/review/rules.md.\n');
  project.write('tools/skills/review/rules.md', 'Be kind.');
  await project.run(['migrate', 'tools/commands/review.md', '-o', 'w.json']);
  await project.run(['export', 'w.json', '--target', 'claude-plugin', '--plugin-name', 'team', '--out', 'team']);
  expect(project.read('team/skills/review/rules.md')).toBe('Be kind.');
});

test('a command attaches the file of a percent-encoded link, unless that leads out of its folder', async () => {
  const project = scratchProject();
  project.write('commands/order.md', 'Read [a](caf%C3%A9%20menu.md), [b](%2E%2E%2Fouter.md) and [c](a%00.md).\n');
  for (const path of ['commands/café menu.md', 'outer.md']) project.write(path, 'Tea');
  await project.run(['migrate', 'commands/order.md', '-o', 'w.json']);
  expect(JSON.parse(project.read('w.json')).attachments).toMatchObject([{ as: 'café menu.md' }]);
});
