import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { releasedProject, SHIP } from '../released/project.ts';

const SKILL = '.claude/skills/ship/SKILL.md';

let project: ReturnType<typeof releasedProject>;
beforeEach(() => {
  project = releasedProject();
});
afterEach(() => project.remove());

const edit = (path, from, to) => project.write(path, project.read(path).replace(from, to));

it('takes an edit, and later exports need no force and keep what had no place', async () => {
  await project.run(['export', SHIP]);
  expect(project.read(SKILL)).toContain(`<!-- From ${SHIP}.`);
  edit(SKILL, 'Write the code.', 'Write tidy code.');
  edit(SKILL, '## Steps', '## Notes\n\nAsk the team.\n\n## Steps');
  expect((await project.run(['export', SHIP])).stderr).toContain(`runsheet pull ${SHIP}`);

  const { code, stdout, stderr } = await project.run(['pull', SKILL]);
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/changed step code\n.*\{\+tidy\+\}[\s\S]*not placed[\s\S]*\+ Ask the team\./);
  edit(SHIP, 'Write the docs.', 'Write few docs.');
  expect((await project.run(['export', SHIP])).code).toBe(0);
  expect(project.read(SKILL)).toMatch(/Ask the team\.\n\n## Steps[\s\S]*Write tidy code[\s\S]*Write few docs/);
  expect((await project.run(['export', SHIP, '--check'])).code).toBe(0);
}, 60_000);

it('takes an edit of an export by release 1.3.0, whose record has only digests', async () => {
  edit(SKILL, 'Write the code.', 'Write tidy code.');
  const { code, stdout } = await project.run(['pull', SHIP]);
  expect([code, stdout]).toEqual([0, expect.not.stringContaining('not placed')]);
  expect(project.read(SHIP)).toContain('Write tidy code.');
}, 60_000);

it('follows a workflow whose file was renamed', async () => {
  await project.run(['export', SHIP]);
  const moved = SHIP.replace('.json', '-2.json');
  renameSync(join(project.root, SHIP), join(project.root, moved));
  edit(SKILL, 'Write the code.', 'Write tidy code.');
  expect((await project.run(['pull', SKILL])).stderr).toContain('If that was moved or renamed, name its new file');
  expect((await project.run(['pull', moved])).stdout).not.toContain('not placed');
  expect((await project.run(['export', moved])).code).toBe(0);
  expect(project.read(SKILL)).toMatch(/<!-- From .*-2\.json[\s\S]*Write tidy code/);
}, 60_000);

it('asks where both sides changed one text', async () => {
  edit(SHIP, 'Write the code.', 'Write more code.');
  edit(SKILL, 'Write the code.', 'Write tidy code.');
  const before = project.read(SHIP);
  const refused = await project.run(['pull', SHIP]);
  expect([refused.code, project.read(SHIP)]).toEqual([1, before]);
  expect(refused.stderr).toMatch(/Write more code\.[\s\S]*Write tidy code\.[\s\S]*--keep/);
  const { stdout } = await project.run(['pull', SHIP, '--keep', 'export']);
  expect(stdout.split('\n').slice(1, -1)).toEqual([
    '  changed step code',
    '      prompt: Write [-more-]{+tidy+} code.',
  ]);
  expect((await project.run(['export', SHIP])).code).toBe(0);
}, 60_000);
