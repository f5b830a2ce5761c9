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
  expect(stdout).toMatch(/changed step code\n.*\{\+tidy\+\}[^]*not placed[^]*\+ Ask the team\./);
  edit(SHIP, 'Write the docs.', 'Write few docs.');
  expect((await project.run(['export', SHIP])).code).toBe(0);
  expect(project.read(SKILL)).toMatch(/Ask the team\.\n\n## Steps[^]*Write tidy code[^]*Write few docs/);
  expect((await project.run(['export', SHIP, '--check'])).code).toBe(0);
}, 60_000);

it('asks about each difference from an export whose earlier text is not known', async () => {
  edit(SKILL, 'Write the code.', 'Write tidy code.');
  const before = project.read(SHIP);
  const refused = await project.run(['pull', SHIP]);
  expect([refused.code, project.read(SHIP)]).toEqual([1, before]);
  expect(refused.stderr).toMatch(/Write the code\.[^]*Write tidy code\.[^]*--keep/);
  const { stdout } = await project.run(['pull', SHIP, '--keep', 'export']);
  expect(stdout.split('\n').slice(1, -1)).toEqual(['  changed step code', '      prompt: Write [-the-]{+tidy+} code.']);
  expect((await project.run(['export', SHIP])).code).toBe(0);
}, 60_000);
