import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { checkExport, compileExport, writeExport } from '../../src/operations/export.ts';
import { validateInProject } from '../../src/operations/validate.ts';
import { chain } from '../export/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const SKILL = '.claude/skills/sample';
const LOGO = Buffer.from([0x89, 0x50, 0, 0xff, 13, 10]);
const ALL = [
  { name: 'check', path: './tools/check.sh' },
  { name: 'logo', path: 'logo.png', as: 'assets/Our logo.png' },
];
let project = {};
const at = (path) => join(project.root, path);
const attaching = (attachments) => chain([step('a')], { attachments });
const compile = (attachments) =>
  compileExport(project.root, { workflow: attaching(attachments), file: 'sample.json', target: 'claude-skill' });
const write = async (attachments = ALL) => writeExport(project.root, await compile(attachments));
const outdated = async () =>
  (await checkExport(project.root, await compile(ALL))).changes
    .filter(({ action }) => action !== 'keep')
    .map(({ path }) => path);

beforeEach(() => {
  project = createSandbox();
  project.write('tools/check.sh', '#!/bin/sh\r\nexit 0\r\n');
  chmodSync(at('tools/check.sh'), 0o755);
  writeFileSync(at('logo.png'), LOGO);
});
afterEach(() => project.remove());

test('copies are exact and keep their run bit', async () => {
  await write();
  expect(readFileSync(at(`${SKILL}/assets/Our logo.png`))).toEqual(LOGO);
  expect(readFileSync(at(`${SKILL}/tools/check.sh`), 'utf8')).toBe('#!/bin/sh\r\nexit 0\r\n');
  const runs = (path) => Boolean(statSync(at(`${SKILL}/${path}`)).mode & 0o100);
  expect([runs('tools/check.sh'), runs('assets/Our logo.png')]).toEqual([true, false]);
  expect(await outdated()).toEqual([]);
});

test.each([
  ['its bytes', 'assets/Our logo.png', () => writeFileSync(at('logo.png'), Buffer.from([0, 1]))],
  ['its line ends', 'tools/check.sh', () => project.write('tools/check.sh', '#!/bin/sh\nexit 0\n')],
  ['its run bit', 'tools/check.sh', () => chmodSync(at('tools/check.sh'), 0o644)],
  ["its copy's run bit", 'tools/check.sh', () => chmodSync(at(`${SKILL}/tools/check.sh`), 0o644)],
])('a change of %s makes the export out of date, until the next one', async (_, copy, change) => {
  await write();
  change();
  expect(await outdated()).toEqual([`${SKILL}/${copy}`]);
  await write();
  expect(await outdated()).toEqual([]);
});

test('a copy that was edited by hand is not overwritten', async () => {
  await write();
  writeFileSync(at(`${SKILL}/assets/Our logo.png`), Buffer.from([0, 2]));
  await expect(write()).rejects.toThrow('Our logo.png is in the way: it was edited by hand');
});

test('a copy goes with its attachment, and takes its empty folder along', async () => {
  await write();
  await write([]);
  expect(['assets', 'tools', 'SKILL.md'].map((path) => existsSync(at(`${SKILL}/${path}`)))).toEqual([
    false,
    false,
    true,
  ]);
});

test("an original in the skill's own folder is never removed", async () => {
  project.write(`${SKILL}/notes.md`, 'Mine');
  await write([{ name: 'notes', path: `${SKILL}/notes.md`, as: 'notes.md' }]);
  await write([]);
  expect(readFileSync(at(`${SKILL}/notes.md`), 'utf8')).toBe('Mine');
});

test.each([
  ['does not exist', () => undefined],
  ['is not a file', () => project.write('logo.png/inner.txt', '')],
  [
    'leads outside',
    () => {
      writeFileSync(join(project.home, 'private.txt'), 'private');
      symlinkSync(join(project.home, 'private.txt'), at('logo.png'));
    },
  ],
])('a file that %s is an error', async (cause, prepare) => {
  rmSync(at('logo.png'));
  prepare();
  const problems = validateInProject(project.root, attaching(ALL));
  expect(problems).toMatchObject([{ code: 'ATTACHMENT_UNREADABLE', message: expect.stringContaining(cause) }]);
  await expect(write()).rejects.toThrow(cause);
  expect(existsSync(at(SKILL))).toBe(false);
});
