import { chmodSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';

const sandbox = createSandbox();
afterAll(sandbox.remove);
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
