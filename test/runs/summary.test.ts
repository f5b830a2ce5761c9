import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { summarize } from '../../src/runs/summary.ts';
import { usageOf } from '../../src/runs/usage.ts';
import { command } from '../support/audit.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { FILE, historyOf, hooked, install, latestRun, sessionOf } from './support.ts';

const time = (second) => new Date(second * 1000).toISOString();

/** Each visit is its step, the seconds at which it began and ended, and further fields. */
function recordOf(visits, rest = {}) {
  const steps = visits.map(([nodeId, from, to, fields], index) => {
    return { number: index + 1, nodeId, title: nodeId, at: time(to), durationMs: (to - from) * 1000, ...fields };
  });
  return {
    id: 'run',
    status: 'completed',
    startedAt: time(10),
    updatedAt: steps.at(-1).at,
    dropped: 0,
    steps,
    ...rest,
  };
}

/** Each answer has as many input tokens as the second at which it came. */
function sessionWith(prompts, answers, leftAt, isCalled = false) {
  const answerAt = (input) => ({ at: input * 1000, tokens: { input, output: 0, cacheRead: 0, cacheWrite: 0 } });
  const transcript = { prompts: prompts.map((second) => second * 1000), answers: answers.map(answerAt) };
  return { transcript, leftAt: time(leftAt), isCalled };
}

function inputsOf({ steps, other, total }) {
  const ofSteps = Object.entries(steps).map(([number, { input }]) => [number, input]);
  return { ...Object.fromEntries(ofSteps), other: other.input, total: total.input };
}

describe('tokens', () => {
  const start = ['start', 10, 10];
  const record = recordOf([start, ['a', 10, 20], ['b', 20, 30]]);

  it('go to the step that was under way, and leave out the rest of the conversation', () => {
    const usage = usageOf(record, [sessionWith([1, 5, 40], [2, 9, 11, 19, 25, 31, 41], 30)]);
    expect(inputsOf(usage)).toEqual({ 1: 9, 2: 30, 3: 25, other: 31, total: 95 });
  });

  it('of the caller do not count for a called run', () => {
    expect(usageOf(record, [sessionWith([5], [9, 31], 30, true)]).total.input).toBe(9);
  });

  it('of a session that a resumed run has left do not count', () => {
    const usage = usageOf(record, [sessionWith([5, 21], [9, 19, 22], 20), sessionWith([24], [25], 30)]);
    expect(inputsOf(usage)).toEqual({ 1: 9, 2: 19, 3: 25, other: 0, total: 53 });
  });

  it('are not known if the transcript begins after the run did', () => {
    expect(usageOf(record, [sessionWith([24], [25], 30)])).toBeUndefined();
  });

  it('go to no step while two ran at the same time, unless one was a command', () => {
    const session = sessionWith([5], [9, 15, 25], 30);
    const beside = (fields) => usageOf(recordOf([start, ['a', 10, 20, fields], ['b', 10, 30]]), [session]);
    expect(inputsOf(beside())).toEqual({ 1: 9, other: 40, total: 49 });
    expect(inputsOf(beside({ by: 'runsheet' }))).toEqual({ 1: 9, 3: 40, other: 0, total: 49 });
  });
});

describe('a summary', () => {
  it('counts attempts as repeats, but not items, and leaves out skipped steps and live runs', () => {
    const record = recordOf([
      ['a', 10, 11, { item: '1 of 2', failed: true }],
      ['a', 11, 14, { item: '1 of 2', attempt: 2 }],
      ['a', 14, 24, { item: '2 of 2' }],
      ['b', 24, 24, { skipped: true }],
    ]);
    const [summary] = summarize([{ record: { ...record, status: 'running' } }, { record }]);
    expect(summary).toMatchObject({ runs: 1, completed: 1, medianMs: 14_000, tokens: undefined });
    expect(summary.steps).toMatchObject([{ nodeId: 'a', ran: 3, failed: 1, repeated: 1, medianMs: 3000 }]);
  });

  it('adds up to the total when the agent has skipped a step', () => {
    const record = recordOf([
      ['start', 10, 10],
      ['a', 10, 20, { skipped: true }],
      ['b', 20, 30],
    ]);
    const usage = usageOf(record, [sessionWith([5], [9, 15, 25, 31], 30)]);
    const [{ steps, otherTokens, tokens }] = summarize([{ record, usage }]);
    expect(steps.map((step) => step.tokens.input)).toEqual([9, 25]);
    expect([otherTokens.input, tokens.input]).toEqual([15 + 31, 9 + 15 + 25 + 31]);
  });

  it('does not take the time for which a run stood still for that of its step', () => {
    const [{ steps }] = summarize([{ record: recordOf([['a', 10, 900]], { resumed: [{ at: time(890) }] }) }]);
    expect(steps[0].medianMs).toBeUndefined();
  });
});

describe('runsheet history --summary', () => {
  function newProject() {
    const project = createSandbox();
    onTestFinished(project.remove);
    return project;
  }
  const summaryOf = async (project) => JSON.parse((await project.run(['history', '--summary', '--json'])).stdout);
  const saying = (prompt) => hooked([], 'start>a a>end', [step('a', 'prompt', { prompt })]);

  it('names the project once when it is run in a subfolder', async () => {
    const project = newProject();
    project.write(FILE, saying('One'));
    project.write('src/notes.txt', '');
    const { stderr } = await project.run(['history', '--summary'], { folder: 'src' });
    expect(stderr.match(/The project is /g)).toHaveLength(1);
  });

  it('keeps the revision when a card moves, and has none for an export that is out of date', async () => {
    const project = newProject();
    const workflow = saying('One');
    await install(project, workflow, {});
    await sessionOf(project, 'one').walk('start', 'a');
    workflow.nodes[1].position = { x: 7, y: 900 };
    project.write(FILE, workflow);
    await sessionOf(project, 'two').walk('start', 'a');
    project.write(FILE, saying('Two'));
    await sessionOf(project, 'three').walk('start', 'a');

    const [{ workflow: owner, revisions }] = await summaryOf(project);
    expect(owner.file).toBe(FILE);
    expect(revisions.map(({ revision, runs }) => [revision, runs])).toEqual([
      [undefined, 1],
      [expect.stringMatching(/^[\da-f]{8}$/), 2],
    ]);
    expect((await project.run(['history', '--summary'])).stdout).toMatch(/: 2 runs \(2 completed.*\n {4}a +2 +0 +0 /s);
  });

  it('gives a failure to the revision that had it, when the retry is on a changed workflow', async () => {
    const project = newProject();
    for (const [line, ...flags] of [['false'], ['true', '--resume']]) {
      project.write(FILE, workflowOf('start>gate gate>end', [command('gate', { command: line })]));
      await project.run(['trust', FILE]);
      await project.run(['run', FILE, ...flags]);
    }
    expect(await historyOf(project)).toHaveLength(1);
    const [{ revisions }] = await summaryOf(project);
    expect(revisions.map(({ completed, failed, steps }) => [completed, failed, steps.at(-1).failed])).toEqual([
      [1, 0, 0],
      [0, 1, 1],
    ]);
  });

  it('reads the model and the tokens from a transcript, and gives no figure once that has changed its form', async () => {
    const project = newProject();
    const folder = join(project.home, '.claude/projects/any');
    mkdirSync(folder, { recursive: true });
    const timestamp = time(10);
    const usage = { input_tokens: 1, output_tokens: 2, cache_read_input_tokens: 3, cache_creation_input_tokens: 4 };
    const block = (counts) => ({ type: 'assistant', timestamp, message: { id: 'one', model: 'big', usage: counts } });
    const write = (...rows) => writeFileSync(join(folder, 'one.jsonl'), `${rows.map(JSON.stringify).join('\n')}\n{"ty`);
    write(block({ ...usage, output_tokens: 1 }), block(usage));
    await install(project, saying('One'), {});
    await sessionOf(project).walk('start', 'a');

    expect((await latestRun(project)).model).toBe('big');
    const tokens = async () => (await summaryOf(project))[0].revisions[0].tokens;
    expect(await tokens()).toEqual({ input: 1, output: 2, cacheRead: 3, cacheWrite: 4 });
    write(block(usage), block({ tokens: 5 }));
    expect(await tokens()).toBeUndefined();
  });

  it('keeps the whole of a long output, with its secrets masked', async () => {
    const project = newProject();
    const gate = command('gate', {
      command: 'echo "first $VALUE"; printf %09000d 0',
      env: { VALUE: '{{inputs.token}}' },
    });
    project.write(FILE, workflowOf('start>gate gate>end', [gate], { inputs: [{ name: 'token' }] }));
    await project.run(['trust', FILE]);
    await project.run(['run', '--input', 'token=Zq81kdPw73mXv', FILE]);
    const { id, steps } = await latestRun(project);
    expect(steps[1].isCut).toBe(true);
    const [file] = readdirSync(join(project.root, '.runsheet/runs/output', id));
    const output = project.read(`.runsheet/runs/output/${id}/${file}`);
    expect(output).toMatch(/^first .*\n0{9000}$/);
    expect(output).not.toContain('Zq81kdPw73mXv');
  });

  it('keeps the whole of a long output that the record cuts in the middle of a character', async () => {
    const project = newProject();
    const printed = `${'😀'.repeat(1500)}x`;
    const gate = command('gate', { command: `printf '${printed}'` });
    project.write(FILE, workflowOf('start>gate gate>end', [gate]));
    await project.run(['trust', FILE]);
    await project.run(['run', FILE]);
    const { id, steps } = await latestRun(project);
    expect(steps[1].isCut).toBe(true);
    expect(project.read(`.runsheet/runs/output/${id}/${steps[1].number}.txt`)).toBe(printed);
  });
});
