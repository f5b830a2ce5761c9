import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { importPackage } from '../calls.ts';
import { TARGETS } from '../project.ts';
import { fixture, releasedProject, STORED, workflowFile } from './project.ts';

const NAMES = ['tour', 'ship', 'audit', 'gate', 'tidy'];
const GATE = workflowFile('gate');
const AUDIT = workflowFile('audit');
const KEPT_LINE = 'Ask the release team before you tag.';

let project: ReturnType<typeof releasedProject>;
beforeEach(() => {
  project = releasedProject();
});
afterEach(() => project.remove());

async function succeed(...args) {
  const { code, stdout, stderr } = await project.run(args);
  expect(code, `${args.join(' ')}: ${stdout}${stderr}`).toBe(0);
  return stdout;
}

const history = async () => JSON.parse(await succeed('history', '--json'));
const reword = (file) => project.write(file, STORED[file].replaceAll('"prompt": "', '"prompt": "Reworded. '));

it.each(NAMES)('%s opens whole, with no repair and no error', async (name) => {
  const { readWorkflow, serializeWorkflow, validateWorkflow } = await importPackage();
  const text = STORED[workflowFile(name)];
  const { workflow, repairs } = readWorkflow(text);
  expect(repairs).toEqual([]);
  expect(validateWorkflow(workflow).filter(({ severity }) => severity === 'error')).toEqual([]);
  // The upgrade adds only the question of whether a required command may be repeated.
  const saved = serializeWorkflow({ ...workflow, schemaVersion: '1.4.0' });
  expect(saved.replaceAll(/,\s+"recheckUndecided": true/g, '')).toBe(text);
});

it('the scenarios pass', async () => {
  expect(await succeed('test')).toContain('2 passed, 0 failed');
});

it.each(TARGETS)('the record of a %s export lets a later one replace its files', async (target) => {
  reword(GATE);
  await succeed('export', GATE, '--target', target);
  const [entry] = Object.keys(JSON.parse(STORED[`.runsheet/exports/gate.${target}.json`]).files);
  expect(project.read(entry)).toContain('Reworded.');
  await succeed('export', GATE, '--target', target, '--check');
});

it("a plugin's record lets a later export replace its files", async () => {
  const members = [GATE, workflowFile('tidy')];
  for (const file of members) reword(file);
  await succeed('export', ...members, '--target', 'claude-plugin', '--plugin-name', 'kit', '--out', 'plugins/kit');
  expect(project.read('plugins/kit/skills/gate/SKILL.md')).toContain('Reworded.');
  expect(project.read('plugins/kit/skills/tidy/SKILL.md')).toContain('Reworded.');
  expect(project.read('plugins/kit/skills/tidy/rules.md')).toBe(STORED['old/tidy/rules.md']);
});

it('a record still tells a hand edit', async () => {
  const skill = '.claude/skills/gate/SKILL.md';
  project.write(skill, `${STORED[skill]}My own line\n`);
  reword(GATE);
  expect((await project.run(['export', GATE, '--target', 'claude-skill'])).code).toBe(1);
  expect(project.read(skill)).toContain('My own line');
});

it('a line that a pull left in an export is not lost by the next export', async () => {
  const skill = '.claude/skills/audit/SKILL.md';
  expect(STORED[skill]).toContain(KEPT_LINE);
  reword(AUDIT);
  await project.run(['export', AUDIT, '--target', 'claude-skill']);
  expect(project.read(skill)).toContain(KEPT_LINE);
});

it('the section of CONTEXT.md is still ours to replace', async () => {
  await succeed('context', workflowFile('ship'));
  expect(project.read('CONTEXT.md')).toContain('ship');
});

it('history shows every run whole', async () => {
  const [live, ...finished] = fixture('history.json');
  const { id, steps, current, done } = live;
  expect(await history()).toMatchObject([{ id, steps, current, done }, ...finished]);
});

it.each([
  ['as it was', false],
  ['after a new export', true],
])('the run that was under way finishes, with its values and its trust, %s', async (_when, exportsAgain) => {
  if (exportsAgain) await succeed('export', GATE, '--target', 'claude-skill');
  await succeed('step', 'gate.live', 'edit', '--output', 'Edited B');
  await succeed('step', 'gate.live', 'ask', '--branch', 'Yes');
  expect(await succeed('step', 'gate.live', 'wrap-up')).toMatch(/Echo: Checked .*a\.md.*b\.md.* for owls/);
  const [stored] = fixture('history.json');
  const run = (await history()).find(({ id }) => id === stored.id);
  expect(run.status).toBe('completed');
  expect(run.steps.slice(0, stored.steps.length)).toMatchObject(stored.steps);
});

it('the run that failed at its loop limit is resumed, with its results', async () => {
  const stored = fixture('history.json').find(({ status }) => status === 'failed');
  const claude = '#!/bin/sh\nrunsheet step "gate.$2" start\n';
  writeFileSync(join(project.env.PATH, 'claude'), claude, { mode: 0o755 });
  expect(await succeed('run', GATE, '--resume', stored.id)).toMatch(/steps\.files}}: \[.*Next: `fix`/s);
});

it('trust holds for a command until it changes', async () => {
  await succeed('step', 'gate.first', 'start', '--input', 'topic=owls');
  project.write(GATE, STORED[GATE].replace('test ! -e broken', 'test ! -e other'));
  await succeed('export', GATE, '--target', 'claude-skill');
  const { code, stdout, stderr } = await project.run(['step', 'gate.second', 'start', '--input', 'topic=owls']);
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(/trust/);
});

it('that line is a hand edit, and an edit beside it is pulled', async () => {
  const skill = '.claude/skills/audit/SKILL.md';
  const check = ['export', AUDIT, '--target', 'claude-skill'];
  project.write(skill, STORED[skill].replace('List what changed', 'Mind this. $&'));
  expect(await succeed('pull', AUDIT)).toMatch(new RegExp(`not pulled.*\\+ ${KEPT_LINE}`, 's'));
  expect(project.read(AUDIT)).toContain('Mind this.');
  expect((await project.run([...check, '--check'])).code).toBe(1);
  await succeed('pull', AUDIT, '--move-to', 'instructions');
  await succeed(...check);
  expect(JSON.parse(project.read(AUDIT)).instructions).toContain(KEPT_LINE);
});
