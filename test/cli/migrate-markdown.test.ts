import { chmodSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';

const sandbox = createSandbox();
afterAll(sandbox.remove);
const TEXT = '---\ndescription: Tidies\n---\n1. Read notes.md and linked.md\n2. Run scripts/tidy.sh\n';

test('a skill of the project keeps its files where they are, and is replaced only with consent', async () => {
  const [skill, out] = ['.claude/skills/tidy/SKILL.md', '.runsheet/workflows/tidy.json'];
  sandbox.write(skill, TEXT);
  sandbox.write('.claude/skills/tidy/notes.md', 'Notes');
  expect((await sandbox.run(['migrate', skill, '-o', skill])).stderr).toContain('never writes');
  expect((await sandbox.run(['migrate', skill, '-o', out])).stderr).toMatch(/FILE_MISSING.*scripts\/tidy\.sh/);
  expect((await sandbox.run(['export', out])).stderr).toContain('Runsheet did not write it');
  expect(sandbox.read(skill)).toBe(TEXT);

  expect((await sandbox.run(['export', out, '--force'])).code).toBe(0);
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

test('an imported command is not trusted', async () => {
  const out = '.runsheet/workflows/status.json';
  sandbox.write('status.md', 'Explain !`touch ran`');
  await sandbox.run(['migrate', 'status.md', '-o', out]);
  sandbox.write(out, { ...sandbox.readJson(out), tracking: true });
  await sandbox.run(['export', out]);
  const { stdout, stderr } = await sandbox.run(['step', 'status.session-1', 'start']);
  expect(stdout + stderr).toContain('runsheet trust');
  expect(sandbox.exists('ran')).toBe(false);
});
