import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { importWorkflow } from '../../src/operations/import.ts';
import { shortDigest } from '../../src/project/digest.ts';
import { saveWorkflow } from '../../src/project/workflows/save.ts';
import { chain } from '../export/support.ts';
import { releasedProject, SHIP } from '../released/project.ts';
import { noise, TOKENS } from '../secrets/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';
const SKILL = '.claude/skills/sample/SKILL.md';
const RECORD = '.runsheet/exports/sample.claude-skill.json';
const REFUSED = { code: 1, stderr: expect.stringContaining('edited by hand') };

let project: ReturnType<typeof createSandbox>;
afterEach(() => project.remove());

const edit = (path, from, to) => project.write(path, project.read(path).replace(from, to));
const exportIt = (...flags) => project.run(['export', FILE, ...flags]);
const pull = (...flags) => project.run(['pull', FILE, ...flags]);

describe('an export in the current format', { timeout: 90_000 }, () => {
  beforeEach(async () => {
    project = createSandbox();
    project.write(FILE, chain([step('a'), step('b')]));
    await exportIt();
  });

  it('never has a secret printed that was typed into it', async () => {
    const [inText, between, known] = [TOKENS.github(1), TOKENS.github(2), noise(14)];
    project.write('../home/.claude.json', { mcpServers: { weather: { command: 'node', env: { API_KEY: known } } } });
    edit(SKILL, 'Do a.', `Do a with ${inText} and ${known}.`);
    project.write(SKILL, `${project.read(SKILL)}\n${between}\n`);
    edit(FILE, 'Do a.', 'Do a first.');
    const results = [await exportIt('--check'), await exportIt(), await pull(), await pull('--keep', 'export')];
    for (const { stdout, stderr } of results) {
      expect(stdout + stderr).toContain(`${inText.slice(0, 6)}…`);
      for (const secret of [inText, between, known]) expect(stdout + stderr).not.toContain(secret.slice(-8));
    }
    expect(project.readJson(FILE).nodes[1].data.prompt).toMatch(/^Do a with runsheet-withheld-\w+ and runsheet-/);
  });

  it('has its edited texts pulled, and any other edit stays a hand edit until it is moved', async () => {
    edit(SKILL, 'Do a.', 'Do a well.');
    project.write(SKILL, `${project.read(SKILL)}\nAsk the team about $1.\n`);
    expect((await exportIt()).stderr).toContain(`runsheet pull ${FILE}`);

    const { stdout } = await project.run(['pull', SKILL]);
    expect(stdout).toMatch(/changed step a\n.*\{\+.*well.*not pulled.*\(b\).*\+ Ask the team/s);
    expect(await exportIt()).toMatchObject(REFUSED);
    expect(await exportIt('--check')).toMatchObject({ code: 1, stderr: expect.stringContaining('runsheet pull') });

    await pull('--move-to', 'step');
    expect((await pull('--move-to', 'step')).stdout).toContain('No export');
    expect((await exportIt()).code).toBe(0);
    expect(project.readJson(FILE).nodes.flatMap(({ data }) => data.prompt ?? [])).toEqual([
      'Do a well.',
      'Do b.\n\nAsk the team about $1.',
    ]);
    expect(project.read(SKILL)).toBe((await exportIt('--stdout')).stdout);
    expect(project.readJson(RECORD).pulled).toBeUndefined();
  });

  it('is edited by hand again once the pull is undone, also if that text is then changed', async () => {
    const before = project.read(FILE);
    edit(SKILL, 'Do a.', 'Do a well.');
    await pull();
    project.write(FILE, before);
    expect(await exportIt()).toMatchObject(REFUSED);
    edit(FILE, 'Do a.', 'Now do a.');
    expect(await exportIt()).toMatchObject(REFUSED);
  });

  it('may be edited and pulled again, and the pulled text reworded, before the next export', async () => {
    edit(SKILL, 'Do a.', 'Do a well.');
    await pull();
    edit(SKILL, 'Do a well.', 'Do a very well.');
    expect((await pull()).code).toBe(0);
    edit(FILE, 'Do a very well.', 'Now do a very well.');
    expect((await exportIt()).code).toBe(0);
  });

  it.each([
    ['export', 'Theirs.'],
    ['workflow', 'Ours.'],
  ])('asks where both sides changed one line, and --keep %s settles that', async (side, text) => {
    edit(FILE, 'Do a.', 'Ours.');
    edit(SKILL, 'Do a.', 'Theirs.');
    const before = project.read(FILE);
    expect(await pull()).toMatchObject({ code: 1, stderr: expect.stringMatching(/Ours\..*Theirs\..*--keep/s) });
    expect(project.read(FILE)).toBe(before);
    await pull('--keep', side);
    expect((await exportIt()).code).toBe(0);
    expect(project.read(SKILL)).toContain(text);
  });

  it('follows a workflow whose file was moved', async () => {
    const moved = FILE.replace('.json', '-2.json');
    renameSync(join(project.root, FILE), join(project.root, moved));
    edit(SKILL, 'Do a.', 'Do a well.');
    expect((await project.run(['pull', SKILL])).stderr).toContain('If that was moved or renamed, name its new file');
    await project.run(['pull', moved]);
    expect((await project.run(['export', moved])).code).toBe(0);
    expect(project.read(SKILL)).toMatch(/\n# From .*-2\.json.*Do a well/s);
  });

  it('does not belong to another file with the same id, even once its own file is gone', async () => {
    project.write('other.json', { ...project.readJson(FILE), name: 'other' });
    renameSync(join(project.root, FILE), join(project.root, 'away.txt'));
    edit(SKILL, 'Do a.', 'Do a well.');
    expect((await project.run(['pull', 'other.json'])).stdout).toContain('No export');
    expect((await project.run(['export', 'other.json'])).code).toBe(0);
    expect(project.read(SKILL)).toContain('Do a well.');
  });

  it('is written and checked with all the other targets, also after a rename', async () => {
    project.write('b.json', chain([step('c')], { name: 'b' }));
    await exportIt('--target', 'agent-skill');
    await exportIt('b.json', '--target', 'claude-plugin', '--plugin-name', 'team', '--out', 'plugins/team');
    edit(FILE, 'Do a.', 'Do a well.');
    await exportIt('--target', 'claude-skill');
    const { code, stdout } = await exportIt('--check');
    expect([code, stdout.match(/(?<=out of date ).*/g)]).toEqual([
      1,
      ['.agents/skills/sample/SKILL.md', 'plugins/team/skills/sample/SKILL.md'],
    ]);

    const renamed = { ...project.readJson(FILE), name: 'fresh' };
    const { file } = await saveWorkflow(project.root, FILE, renamed, shortDigest(project.read(FILE)), { rename: true });
    const written = (await project.run(['export', file])).stdout;
    for (const folder of ['.claude', '.agents', 'plugins/team']) {
      expect(written).toContain(`created ${folder}/skills/fresh/SKILL.md`);
      expect(written).toContain(`removed ${folder}/skills/sample/SKILL.md`);
    }
    expect(written).toContain('unchanged plugins/team/skills/b/SKILL.md');
  });

  it('opens as its workflow, and as a skill like any other once that is gone', async () => {
    const dropped = () => importWorkflow(project.root, Buffer.from(project.read(SKILL)), 'SKILL.md');
    const migrated = async () => JSON.parse((await project.run(['migrate', SKILL])).stdout);
    expect((await dropped()).file).toBe(FILE);
    expect(await migrated()).toEqual(project.readJson(FILE));
    rmSync(join(project.root, FILE));
    expect((await migrated()).opened).toMatchObject({ path: 'sample/SKILL.md' });
  });

  it('records only a digest of an attachment, and shows an edit of its copy', async () => {
    project.write('notes.md', 'Private notes\n');
    project.write(FILE, { ...project.readJson(FILE), attachments: [{ name: 'notes', path: 'notes.md' }] });
    await exportIt();
    expect(project.read(RECORD)).toContain('sample/notes.md');
    expect(project.read(RECORD)).not.toContain('Private');
    edit('.claude/skills/sample/notes.md', 'notes', 'words');
    expect((await pull()).stdout).toMatch(/not pulled.*- Private notes.*\+ Private words/s);
    expect(await exportIt()).toMatchObject(REFUSED);
  });
});

it('asks about an edit of an export of format 1.3.0, whose record has only digests', async () => {
  project = releasedProject();
  edit('.claude/skills/ship/SKILL.md', 'Write the code.', 'Write tidy code.');
  expect(await project.run(['pull', SHIP])).toMatchObject({ code: 1, stderr: expect.stringContaining('not known') });
  expect((await project.run(['pull', SHIP, '--keep', 'export'])).code).toBe(0);
  expect(project.read(SHIP)).toContain('Write tidy code.');
}, 60_000);

it('takes any edit of an opened command, also before its first export', async () => {
  const command = '.claude/commands/git/ship_it.md';
  project = createSandbox();
  project.write(command, '# Ship\r\n\r\n1. Build it.\r\n2. Tag it.\r\n\r\n* Be careful\r\n');
  await project.run(['migrate', command, '-o', FILE]);
  edit(command, 'Build it', 'Build all');
  expect((await pull()).code).toBe(0);
  expect(await exportIt()).toMatchObject({ code: 0, stdout: `unchanged ${command}\n` });
  edit(command, '* Be', '- Be');
  edit(command, /^/, '---\r\nallowed-tools: Read\r\n---\r\n');
  expect((await pull()).code).toBe(0);
  expect((await exportIt('--stdout')).stdout).toBe(project.read(command));
}, 90_000);

describe("one of the project's own skills", { timeout: 120_000 }, () => {
  const ORIGINAL = '---\nname: sample\n---\n\n1. Build it.\n2. Tag it.\n';
  const rename = () => project.write(FILE, { ...project.readJson(FILE), name: 'other' });

  beforeEach(async () => {
    project = createSandbox();
    project.write(SKILL, ORIGINAL);
    await project.run(['migrate', SKILL, '-o', FILE]);
    edit(FILE, '2. Tag it.', '2. Tag all.');
  });

  it('is updated without a question, and is not removed by a later rename without one', async () => {
    expect((await exportIt()).code).toBe(0);
    rename();
    expect(await exportIt()).toMatchObject({ code: 1, stderr: expect.stringContaining('the file that you opened') });
    expect(project.read(SKILL)).toBe(ORIGINAL.replace('Tag it', 'Tag all'));
  });

  it('has a hand edit merged with an edit of the workflow', async () => {
    edit(SKILL, 'Build it', 'Build all');
    expect(await exportIt()).toMatchObject(REFUSED);
    expect((await pull()).code).toBe(0);
    expect((await exportIt()).code).toBe(0);
    expect(project.read(SKILL)).toBe(ORIGINAL.replaceAll(' it', ' all'));
  });

  it('stays as it is when the workflow is renamed before its first export', async () => {
    rename();
    expect(await exportIt('--force')).toMatchObject({ code: 0, stdout: 'created .claude/skills/other/SKILL.md\n' });
    expect(project.read(SKILL)).toBe(ORIGINAL);
  });
});
