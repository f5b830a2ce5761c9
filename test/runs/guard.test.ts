import { expect, it } from 'vitest';
import { command } from '../engine/support.ts';
import { useProject } from '../mcp/support/project.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { blocked, denied } from './refusals.ts';
import {
  after,
  agentHook,
  END,
  echoHook,
  historyOf,
  hooked,
  install,
  latestRun,
  outcomesOf,
  SILENT,
  START,
  sessionOf,
} from './support.ts';
import { toolStep } from './tool-steps.ts';

const project = useProject();
const optional = { required: false };

async function begin(hooks, ...shape) {
  await install(project, hooked(hooks, ...shape));
  const claude = sessionOf(project);
  await claude.walk('start');
  return claude;
}

it('refuses a stop until the path is whole and the required hook has passed, then is silent', async () => {
  const claude = await begin([agentHook('sum', END, { failureCriteria: 'sum != 3' })]);
  expect(await claude.send('stop')).toMatchObject(blocked('runsheet step sample.one a'));
  expect(await claude.step('b')).toMatchObject({ code: 1, stderr: '"b" is not the next step.\n' });
  await claude.walk('a');
  expect((await claude.step('b')).stdout).toMatch(
    /Call mcp__everything__get-sum yourself.*Add one and two\nIt fails if: sum != 3/,
  );
  expect(await claude.send('stop')).toMatchObject(blocked('the required hook "sum" has not passed'));
  await claude.send('afterSum');
  expect(await claude.send('stop')).toMatchObject(blocked('--pass sum'));
  await claude.walk('b --pass sum');
  expect(await claude.send('stop')).toEqual(SILENT);
  expect(await latestRun(project)).toMatchObject({
    status: 'completed',
    hooks: [
      {
        by: 'agent',
        status: 'passed',
        tool: 'get-sum',
        parameters: { a: 1, b: 2 },
        result: 'The sum of 1 and 2 is 3.',
      },
    ],
  });
});

it('gives up after three refusals in a row, and counts again after progress', async () => {
  const claude = await begin([agentHook('sum', END)]);
  const stops = async (count) => {
    const decisions = [];
    while (decisions.length < count)
      decisions.push((await claude.send('stop', { stop_hook_active: true })).answer?.decision);
    return decisions;
  };
  expect(await stops(3)).toEqual(['block', 'block', 'block']);
  await claude.walk('a');
  expect(await stops(3)).toEqual(['block', 'block', 'block']);
  expect((await claude.send('stop')).answer).toEqual({ systemMessage: expect.stringContaining('"b" is not reported') });
  expect(await claude.send('stop')).toEqual(SILENT);
  expect((await latestRun(project)).status).toBe('failed');
});

it.each([
  ['the last of a straight run', step('b'), '"b" is not reported'],
  ['a tool call', toolStep('b', 'everything echo'), '"b" is waiting for its tool call'],
  [
    'a question',
    step('b', 'askUserQuestion', { questionText: 'Which?', multiSelect: true }),
    '"b" is waiting for its answer',
  ],
])('a refused stop names what Runsheet waits for, and no step that needs no report: %s', async (_, last, missing) => {
  const gate = command('gate', { command: 'true', required: true });
  await install(project, workflowOf('start>a a>b b>gate gate>end', [last, gate], { schemaVersion: '1.5.0' }), {});
  const claude = sessionOf(project);
  await claude.walk('start');
  expect(await claude.send('stop')).toMatchObject(blocked(`is not finished: ${missing}.`));
});

it('guards an agent that reports nothing, also when the skill is invoked a second time', async () => {
  await install(project, hooked([echoHook('log', END, 'log', { required: true })], 'start>end'));
  const claude = sessionOf(project);
  expect(await claude.send('stop')).toMatchObject(blocked('runsheet step sample.one start'));
  for (const invoke of [
    () => claude.prompt('/sample again'),
    () => claude.send('afterSkill', { tool_input: { skill: 'sample' } }),
  ]) {
    await claude.walk('start');
    await claude.prompt('/sample-other');
    expect(await claude.send('stop')).toEqual(SILENT);
    await invoke();
    expect(await claude.send('stop')).toMatchObject(blocked());
  }
  expect((await historyOf(project)).map(({ status }) => status)).toEqual(['running', 'completed', 'completed']);
});

it('allows waiting for an answer or a sub-agent, but not a closing pleasantry', async () => {
  const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', multiSelect: true });
  const claude = await begin([agentHook('sum', END)], 'start>ask ask>a a>end', [ask]);
  expect(await claude.send('stop')).toEqual(SILENT);
  expect((await latestRun(project)).status).toBe('waiting');
  await claude.prompt('The first');
  expect(await claude.send('stop')).toMatchObject(blocked());
  await claude.walk('ask');

  const question = { last_assistant_message: 'All done. Anything else?' };
  expect(await claude.send('stop', question)).toMatchObject(blocked('--wait'));
  expect(await claude.send('stop', { ...question, stop_hook_active: true })).toEqual(SILENT);
  const { answer } = await claude.send('stop', { background_tasks: [{ type: 'subagent', status: 'running' }] });
  expect(answer).toEqual({ systemMessage: expect.stringContaining('is not finished') });
  await claude.walk('a --wait');
  await claude.send('taskNotification');
  expect(await claude.send('stop')).toEqual(SILENT);
  expect((await latestRun(project)).current).toEqual(['a']);
});

it('allows a question with its options, if the steps before it needed no report', async () => {
  const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', multiSelect: true });
  const claude = await begin([agentHook('sum', END)], 'start>a a>ask ask>b b>end', [ask], { tracking: false });
  const stopWith = (message) => claude.send('stop', { last_assistant_message: message });
  const question = 'Here is the plan.\n\n**Which?**\n\n- The first\n- The second';
  expect(await stopWith('See https://example.com/?page=2 for the plan.')).toMatchObject(blocked());
  expect(await stopWith(question)).toEqual(SILENT);
  expect(await stopWith('Which? Name one or both.')).toEqual(SILENT);
  await claude.prompt('The first');
  await claude.walk('ask');
  expect(await stopWith(question)).toMatchObject(blocked());
});

it('never refuses without a required hook, or after a cancellation', async () => {
  const claude = await begin([agentHook('sum', END, optional)]);
  expect(await claude.send('stop')).toEqual(SILENT);
  await install(project, hooked([agentHook('sum', END)]));
  expect(await claude.send('stop')).toMatchObject(blocked());
  await claude.walk('a --cancel --reason Enough');
  expect(await claude.send('stop')).toEqual(SILENT);
  expect(await latestRun(project)).toMatchObject({ status: 'cancelled', reason: 'Enough' });
});

it('passes a hook only on a successful call of its own, made after its trigger', async () => {
  const claude = await begin([agentHook('one', after('a')), agentHook('two', after('a'))]);
  const unseen = { code: 1, stderr: expect.stringContaining('no successful call of its own') };
  await claude.send('afterSum', { tool_use_id: 'early' });
  await claude.walk('a');
  await claude.send('afterRead');
  await claude.send('afterSum', { hook_event_name: 'PostToolUseFailure', tool_response: undefined, error: 'Bad' });
  await sessionOf(project, 'two').send('afterSum');
  expect(await claude.step('a', '--pass', 'one')).toMatchObject(unseen);
  expect(await claude.step('b')).toMatchObject({ code: 1, stderr: expect.stringContaining('a hook comes first') });
  await claude.send('afterSum');
  expect(await claude.step('a', '--pass', 'one', '--pass', 'two')).toMatchObject(unseen);
  expect(await claude.step('a', '--fail', 'two', '--reason', 'It is 4')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('It is 4'),
  });
  const run = (await historyOf(project)).find(({ status }) => status === 'failed');
  expect(outcomesOf(run)).toEqual(['one passed', 'two failed']);
});

it('lets one call satisfy one of two hooks that wait at once', async () => {
  const claude = await begin([agentHook('one', START), agentHook('two', { event: 'afterTool', tool: '*' })]);
  expect((await claude.send('afterRead')).answer.hookSpecificOutput.additionalContext).toContain('--pass two');
  await claude.send('afterSum');
  await claude.walk('start --pass two');
  expect((await claude.step('start', '--pass', 'one')).code).toBe(1);
  expect(outcomesOf(await latestRun(project))).toEqual(['one waiting', 'two passed']);
});

it('holds a tool call until its hook has passed, and then lets that call through once', async () => {
  const claude = await begin([
    agentHook('vet', { event: 'beforeTool', tool: 'Bash' }, {}, 'Vet {{tool.input.command}}'),
  ]);
  expect(await claude.send('beforeBash')).toMatchObject(denied('Vet "echo hi"'));
  expect(await claude.send('beforeBash')).toMatchObject(denied());
  await claude.send('afterSum');
  await claude.walk('start --pass vet');
  expect(await claude.send('beforeBash', { tool_input: { command: 'echo other' } })).toMatchObject(denied());
  expect(await claude.send('beforeBash')).toEqual(SILENT);
  expect(await claude.send('beforeBash')).toMatchObject(denied());
});
