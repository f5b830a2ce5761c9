import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { shortDigest } from '../../src/project/digest.ts';
import { chain, detailed, READER } from '../export/support.ts';
import { createSandbox, realServer } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const SKILL = '.claude/skills/sample/SKILL.md';
const AGENT = '.claude/agents/sample-helper.md';
const helper = step('helper', 'subAgent', { description: 'Helps', prompt: 'Help.', agentDefinition: 'Be brief.' });
let project: ReturnType<typeof createSandbox>;
const run = (...args) => project.run(['export', 'w.json', ...args]);

beforeEach(() => {
  project = createSandbox();
  project.write('w.json', chain([helper]));
});
afterEach(() => project.remove());

test('--stdout prints what would be written, and writes nothing', async () => {
  const { stdout } = await run('--stdout');
  expect(readdirSync(project.root)).toEqual(['w.json']);
  expect(await run('--out', 'new/place')).toMatchObject({ code: 0, stdout: `created ${SKILL}\ncreated ${AGENT}\n` });
  expect(project.read(`new/place/${SKILL}`)).toBe(stdout);
});

test('--check fails while the export is missing or out of date, and CRLF is no change', async () => {
  expect((await run('--check')).code).toBe(1);
  expect(project.exists('.claude')).toBe(false);
  await run();
  project.write(SKILL, project.read(SKILL).replaceAll('\n', '\r\n'));
  expect((await run('--check')).code).toBe(0);
  project.write('w.json', chain([helper], { description: 'New' }));
  expect(await run('--check')).toMatchObject({ code: 1, stderr: expect.stringContaining('\n+description: New\n') });
});

test('a foreign or hand-edited file stops the whole export until --force', async () => {
  project.write(SKILL, 'Mine');
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('Runsheet did not write it') });
  expect([project.read(SKILL), project.exists(AGENT)]).toEqual(['Mine', false]);
  expect((await run('--force')).code).toBe(0);
  project.write(AGENT, 'Edited');
  project.write('w.json', chain([]));
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('edited by hand') });
  expect(project.read(AGENT)).toBe('Edited');
});

test('stale files go, also after a rename, and other files stay', async () => {
  await run();
  project.write('.claude/agents/mine.md', 'Mine');
  project.write('w.json', chain([], { name: 'renamed' }));
  expect((await run()).stdout).toContain(`removed ${AGENT}`);
  const listed = ['.claude/skills', '.claude/agents', '.runsheet/exports'].map((path) =>
    readdirSync(join(project.root, path)),
  );
  expect(listed).toEqual([['renamed'], ['mine.md'], ['renamed.claude-skill.json']]);
});

test("a copy of a workflow neither removes nor overwrites the original's export", async () => {
  project.write('copy.json', chain([], { name: 'copy' }));
  project.write('twin.json', chain([], { name: 'Sample' }));
  expect(await run('copy.json', 'twin.json')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the export of w.json'),
  });
  expect([AGENT, '.claude/skills/copy/SKILL.md'].map(project.exists)).toEqual([true, true]);
  rmSync(join(project.root, 'w.json'));
  expect((await project.run(['export', 'twin.json'])).code).toBe(0);
});

test('a record cannot have any other file removed, and a link cannot lead a write outside', async () => {
  project.write('README.md', 'Mine');
  const record = {
    workflow: {},
    source: 'w.json',
    target: 'claude-skill',
    files: { 'README.md': shortDigest('Mine') },
  };
  project.write('.runsheet/exports/old.claude-skill.json', record);
  expect((await run()).code).toBe(0);
  expect(project.read('README.md')).toBe('Mine');
  mkdirSync(join(project.home, 'outside'));
  symlinkSync(join(project.home, 'outside'), join(project.root, '.agents'));
  expect((await run('--target', 'agent-skill', '--force')).code).toBe(2);
  expect(readdirSync(join(project.home, 'outside'))).toEqual([]);
});

test('errors exit 1; bad usage and an unreadable file exit 2', async () => {
  project.write('bad.json', chain([step('p', 'prompt', { prompt: '' })]));
  expect(await run('bad.json')).toMatchObject({ code: 1, stderr: expect.stringContaining('PROMPT_EMPTY') });
  expect(project.exists(SKILL)).toBe(true);
  expect([(await run('missing.json')).code, (await run('--target', 'nope')).code]).toEqual([2, 2]);
});

test('warns of a server that Claude Code does not know', async () => {
  project.write('w.json', chain([detailed('m', READER, { a: 1 })]));
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining('EXPORT_SERVER_UNKNOWN') });
  project.write('.mcp.json', { mcpServers: { calc: realServer('everything') } });
  expect((await run()).stderr).toBe('');
});

test('shell hooks are exported once the file is trusted', async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'make lint' }] }] };
  project.write('w.json', chain([], { slashCommandOptions: { hooks } }));
  expect(await run('--stdout')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('trust w.json') });
  await project.run(['trust', 'w.json']);
  expect((await run('--stdout')).stdout).toContain('command: make lint');
});

test('a copied file does not take over its original’s export, but a migrated one does', async () => {
  await run();
  const changed = { ...project.readJson('w.json'), description: 'Changed' };
  project.write('copy.json', changed);
  expect(await project.run(['export', 'copy.json'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('it is the export of w.json'),
  });
  project.write('.runsheet/workflows/w.json', { ...changed, copiedFrom: 'w.json' });
  expect((await project.run(['export', '.runsheet/workflows/w.json'])).code).toBe(0);
});

test('--check accepts trusted shell hooks where nobody has trusted them, and still notices a change', async () => {
  const withHook = (command) =>
    chain([], { slashCommandOptions: { hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } } });
  project.write('w.json', withHook('make lint'));
  await project.run(['trust', 'w.json']);
  await run();
  rmSync(project.env.RUNSHEET_HOME, { recursive: true });
  expect((await run('--check')).code).toBe(0);
  project.write('w.json', withHook('make test'));
  expect((await run('--check')).code).toBe(1);
});

test('a new file has no diff, and a long diff is cut', async () => {
  const saying = (word) => chain([step('a', 'prompt', { prompt: `${word}\n`.repeat(300) })]);
  project.write('w.json', saying('old'));
  expect((await run()).stderr).toBe('');
  project.write('w.json', saying('new'));
  const { stderr } = await run();
  expect(stderr).toMatch(/^-old$.*^\d+ more lines of the diff are left out/ms);
  expect(stderr.trimEnd().split('\n')).toHaveLength(201);
});

test.each(['w.json twin.json', 'twin.json w.json', 'twin.json'])(
  '--force of %s keeps the export of a namesake',
  async (files) => {
    await run();
    const before = project.read(SKILL);
    project.write('twin.json', chain([], { id: 'twin', name: 'Sample' }));
    const result = await project.run(['export', ...files.split(' '), '--force']);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('Rename one of the workflows') });
    expect(project.read(SKILL)).toBe(before);
  },
);

test('a first export that stopped halfway knows its own files, even once the workflow has changed', async () => {
  // The agent's file is written first. A file in the place of the skill's folder then stops the export.
  project.write('.claude/skills', '');
  expect([(await run()).code, project.exists(AGENT)]).toEqual([1, true]);
  rmSync(join(project.root, '.claude/skills'));
  project.write(
    'w.json',
    chain([step('helper', 'subAgent', { description: 'Helps more', prompt: 'Help.', agentDefinition: 'Be brief.' })]),
  );
  expect(await run()).toMatchObject({ code: 0, stdout: `created ${SKILL}\nupdated ${AGENT}\n` });
  expect(readdirSync(join(project.root, '.runsheet/exports'))).toEqual(['sample.claude-skill.json']);
});

test('from a subfolder, it exports into the enclosing project', async () => {
  await run();
  mkdirSync(join(project.root, 'sub'));
  project.write('w.json', chain([helper], { description: 'New' }));
  expect((await project.run(['export', '../w.json'], { folder: 'sub' })).code).toBe(0);
  expect(readdirSync(join(project.root, 'sub'))).toEqual([]);
  expect(project.read(SKILL)).toContain('description: New');
  expect(project.readJson('.runsheet/exports/sample.claude-skill.json').source).toBe('w.json');
});
