import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { shortDigest } from '../../src/project/digest.ts';
import { chain } from '../export/support.ts';
import { connectAgent } from '../support/agent.ts';
import { createSandbox, REPO } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';

const SKILL = '.claude/skills/sample/SKILL.md';
const AGENT = '.claude/agents/sample-helper.md';
const RECORD = '.runsheet/exports/sample.claude-skill.json';
const DEFINITION = "* one\n* *two*\n\n|a|b|\n|-|-|\n|1|2|\n\n```js\nconst f = x => { return 'y' }\n```";

let project: ReturnType<typeof createSandbox>;
const run = (...args) => project.run(['export', 'w.json', ...args]);
const edit = (path, from, to) =>
  project.write(
    path,
    project.read(path).replace(from, () => to),
  );
const inProject = (program, args) =>
  spawnSync(program, args, { cwd: project.root, env: project.env, encoding: 'utf8' });
const git = (...args) => inProject('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args]);
const prettier = () => inProject('node', [join(REPO, 'node_modules/prettier/bin/prettier.cjs'), '--write', '.']);

function commit() {
  git('add', '--all');
  git('commit', '--message', 'Change');
}

/** The record as release 1.3.0 wrote it. */
function useDigests() {
  const record = project.readJson(RECORD);
  const files = Object.keys(record.files).map((path) => [path, shortDigest(project.read(path))]);
  project.write(RECORD, { ...record, files: Object.fromEntries(files) });
}

beforeEach(async () => {
  project = createSandbox();
  const prompts = ['First', 'Second', 'Third'].map((word) =>
    step(word.toLowerCase(), 'prompt', { prompt: `${word}.` }),
  );
  const helper = step('helper', 'subAgent', {
    description: 'Costs $1',
    prompt: 'Pay $1.',
    agentDefinition: DEFINITION,
  });
  const attachments = [{ name: 'script', path: 'check.js' }];
  project.write('check.js', "let a = {b:'one',\n  c:2}\n");
  project.write('w.json', chain([...prompts, helper], { tracking: true, description: 'Says "a"', attachments }));
  git('init', '--initial-branch=main');
  await run();
  commit();
});
afterEach(() => project.remove());

/** Each side replaces texts in the workflow, exports, and does what else it has to. */
async function merge(ours, theirs) {
  git('branch', 'theirs');
  for (const [branch, { after, ...texts }] of Object.entries({ theirs, main: ours })) {
    git('checkout', branch);
    for (const [from, to] of Object.entries(texts)) edit('w.json', `"${from}."`, JSON.stringify(to));
    expect((await run()).code).toBe(0);
    after?.();
    commit();
  }
  return git('merge', 'theirs');
}

/** Both change the second prompt, and the workflow's conflict is settled with a third text. */
async function mergeWithConflict({ ours, theirs } = {}) {
  await merge(
    { First: 'Our first', Second: 'Ours', after: ours },
    { Second: 'Theirs', Third: 'Their third', after: theirs },
  );
  edit('w.json', /<{7}.*>{7} theirs/s, '"prompt": "Settled"');
  expect([SKILL, RECORD].map(project.read)).toEqual(Array(2).fill(expect.stringContaining('<<<<<<<')));
}

async function expectFixed() {
  expect(await run()).toMatchObject({ code: 0 });
  expect(project.read(SKILL)).toBe((await run('--stdout')).stdout);
  expect(project.read(RECORD)).not.toContain('<<<<<<<');
}

describe('merges', { timeout: 60_000 }, () => {
  test('two prompts merge cleanly in the skill, its plan and its record, and leave them current', async () => {
    const { status } = await merge({ Second: 'Use {{steps.first}}' }, { Third: 'Reworded' });
    expect([status, (await run('--check')).code]).toEqual([0, 0]);
    edit('w.json', 'First.', 'Later');
    await expectFixed();
  });

  test.each([
    ['left as they are', () => {}],
    ['committed', commit],
    ['taken from one side', () => git('checkout', '--theirs', '.claude', '.runsheet')],
    ['taken from two sides', () => [git('checkout', '--theirs', SKILL), git('checkout', '--ours', RECORD), commit()]],
    ['resolved in the skill alone', () => edit(SKILL, /<{7}.*>{7} theirs/s, 'Theirs')],
    ['resolved in the record alone', () => git('checkout', '--ours', RECORD)],
  ])('one export fixes conflicts that were %s', async (_how, resolve) => {
    await mergeWithConflict();
    resolve();
    await expectFixed();
  });

  test.each([
    ['records of release 1.3.0', useDigests],
    ['formatted files', prettier],
  ])('and conflicts between %s', async (_what, after) => {
    await mergeWithConflict({ ours: after, theirs: after });
    await expectFixed();
  });

  test.each([
    ['a line added on a branch', { theirs: () => edit(SKILL, '## Steps', 'Mine\n\n## Steps') }],
    ['a line removed on a branch', { ours: () => edit(SKILL, '## Steps\n', '') }],
    ['a word between the markers', { merged: () => edit(SKILL, 'Theirs', 'Mine') }],
  ])('%s is still a hand edit', async (_what, hands) => {
    await mergeWithConflict(hands);
    hands.merged?.();
    const before = project.read(SKILL);
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('edited by hand') });
    expect(project.read(SKILL)).toBe(before);
  });

  test('one export fixes steps that an agent added on two branches of a project in format 1.3.0', async () => {
    const file = '.runsheet/workflows/ship.json';
    const others = [
      '.runsheet/exports/ship.claude-skill.json',
      '.runsheet/tracked/ship.json',
      '.claude/skills/ship/SKILL.md',
    ];
    for (const path of [file, ...others])
      project.write(path, readFileSync(join(REPO, 'test/released/fixtures/project', path.replace('.', 'dot-'))));
    commit();
    git('branch', 'theirs');
    const agent = await connectAgent(project);
    for (const [branch, after] of Object.entries({ theirs: 'merge', main: 'plan' })) {
      git('checkout', branch);
      await agent.edit(file, {
        op: 'add',
        kind: 'prompt',
        name: `after-${after}`,
        after,
        data: { prompt: `After ${after}` },
      });
      await project.run(['export', file]);
      commit();
    }
    await agent.client.close();
    expect(git('merge', 'theirs').status).toBe(1);
    expect((await project.run(['export', file])).code).toBe(0);
    expect((await project.run(['export', file, '--check'])).code).toBe(0);
  });

  test('--check fails while only the record holds markers', async () => {
    await mergeWithConflict();
    project.write(SKILL, (await run('--stdout')).stdout);
    expect(await run('--check')).toMatchObject({ code: 1, stdout: expect.stringContaining(`out of date ${RECORD}`) });
  });
});

test('a damaged record is named as the cause', async () => {
  edit('w.json', 'First.', 'Later');
  edit(RECORD, '{', '');
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining(`its record, ${RECORD}, is damaged`) });
});

describe('after Prettier', { timeout: 60_000 }, () => {
  test.each([
    ['this release', () => {}],
    ['release 1.3.0', useDigests],
  ])('an export of %s is current, is left alone, and can be replaced', async (_release, age) => {
    age();
    const written = [SKILL, AGENT].map(project.read).join();
    prettier();
    commit();
    expect([SKILL, AGENT].map(project.read).join()).not.toBe(written);
    expect((await run('--check')).code).toBe(0);
    edit('w.json', 'Costs', 'Takes');
    edit('w.json', 'First.', 'Later');
    edit('check.js', 'one', 'two');
    await expectFixed();
    prettier();
    commit();
    await run();
    expect(git('status', '--short').stdout).toBe('');
  });

  test.each([
    [SKILL, 'Second.', 'Second!'],
    [SKILL, 'Pay \\$1', 'Pay $1'],
    [SKILL, 'name: sample', 'name: sample\nmodel: opus'],
    [AGENT, '"y"', '"z"'],
    [AGENT, '- _two_', '  - _two_'],
    ['.claude/skills/sample/check.js', 'c: 2', 'c: -2'],
    ['.claude/skills/sample/runsheet-plan.json', '"word": "first"', '"word": "one"'],
  ])('in %s, %s to %s is a hand edit', async (path, from, to) => {
    prettier();
    edit(path, from, to);
    expect(await run()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${path} is in the way: it was edited`),
    });
  });
});
