import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { eventually, faultyServer, isRunning, useProject } from '../mcp/support/project.ts';
import { realServer } from '../support/sandbox.ts';
import { denied } from './refusals.ts';
import {
  after,
  before,
  callHook,
  END,
  echoHook,
  FILE,
  historyOf,
  hooked,
  install,
  latestRun,
  outcomesOf,
  SILENT,
  START,
  sessionOf,
} from './support.ts';

const project = useProject();
const required = { required: true };
const onTool = (event, tool) => ({ event, tool });

it('calls real servers at each trigger, in order, with variables resolved', async () => {
  execFileSync('git', ['init', '-q', '-b', 'topic'], { cwd: project.root });
  execFileSync('git', ['config', 'user.name', 'Tester'], { cwd: project.root });
  const entity = { name: '{{workflow.name}}', entityType: 'run', observations: ['{{git.user}} on {{git.branch}}'] };
  const log = join(project.root, 'log.txt');
  const hooks = [
    callHook('read', END, 'files read_text_file', { path: log }),
    callHook('write', after('a'), 'files write_file', { path: log, content: '{{step.name}}: {{steps.a}}' }),
    echoHook('off', after('a'), 'off', { enabled: false }),
    echoHook('time', before('b'), '{{timestamp}} in {{inputs.city}}'),
    callHook('remember', START, 'memory create_entities', { entities: [entity] }),
  ];
  await install(project, hooked(hooks, undefined, [], { inputs: [{ name: 'city', default: 'Oslo' }] }));
  const claude = sessionOf(project);
  const awkward = `$(touch pwned) \`id\` "q" 'q' {{git.user}}\nline`;

  await claude.walk('start');
  expect(project.read('memory.jsonl')).toContain(
    '{"type":"entity","name":"sample","entityType":"run","observations":["Tester on topic"]}',
  );
  const { stdout } = await claude.step('a', '--output', awkward);
  expect(stdout).toMatch(/Hook "write" passed.*\nHook "time" passed.*\nNext: `b`/);
  expect(project.read('log.txt')).toBe(`a: ${awkward}`);
  await claude.walk('b', 'end');

  const run = await latestRun(project);
  expect(run.status).toBe('completed');
  expect(outcomesOf(run)).toEqual(['remember passed', 'write passed', 'time passed', 'read passed']);
  expect(run.hooks[2]).toMatchObject({
    server: 'everything',
    tool: 'echo',
    parameters: { message: expect.stringMatching(/^\d{4}-.*Z in Oslo$/) },
    durationMs: expect.any(Number),
  });
  expect((await project.run(['history'])).stdout).toMatch(
    /sample {2}completed[\s\S]*passed: time \(Before b, .*\n {4}call: everything echo/,
  );
  expect(project.read('.runsheet/runs/.gitignore')).toBe('*\n');
});

it('gives a whole-field variable its type', async () => {
  const hooks = [
    callHook('sum', START, 'everything get-sum', { a: '{{inputs.given}}', b: '{{inputs.preset}}' }),
    callHook('again', onTool('afterTool', 'mcp__everything'), 'everything get-sum', {
      a: '{{tool.input.a}}',
      b: '{{tool.input.b}}',
    }),
    echoHook('text', onTool('afterTool', '*sum'), '{{tool.output}}'),
  ];
  await install(project, hooked(hooks, undefined, [], { inputs: [{ name: 'given' }, { name: 'preset', default: 5 }] }));
  const claude = sessionOf(project);
  await claude.walk('start --input given=0.5');
  await claude.send('afterSum');
  expect((await latestRun(project)).hooks.map(({ parameters, result }) => [parameters, result])).toEqual([
    [{ a: 0.5, b: 5 }, 'The sum of 0.5 and 5 is 5.5.'],
    [{ a: 1, b: 2 }, 'The sum of 1 and 2 is 3.'],
    [{ message: 'The sum of 1 and 2 is 3.' }, 'Echo: The sum of 1 and 2 is 3.'],
  ]);
});

it('fires tool hooks only on matching calls, and tells both the user and the agent', async () => {
  await install(
    project,
    hooked([echoHook('look', onTool('beforeTool', 'Read|Bas'), '{{tool.name}} {{tool.input.file_path}}')]),
  );
  const claude = sessionOf(project);
  await claude.walk('start');
  expect(await claude.send('beforeBash')).toEqual(SILENT);
  expect(await claude.send('afterRead')).toEqual(SILENT);
  expect(await claude.send('beforeRead')).toMatchObject({
    code: 0,
    answer: {
      systemMessage: expect.stringContaining('Hook "look" passed'),
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        additionalContext: expect.stringContaining('Echo: Read /project/.mcp.json'),
      },
    },
  });
});

it.each([
  ['a server that is down', 'down echo', {}, /"down" is not available.*not found/is],
  ['a server that is not configured', 'nowhere echo', {}, /nowhere/],
  ['a tool that is gone', 'everything ecko', {}, /Did you mean "echo"/],
  ['arguments that no longer fit', 'everything get-sum', { a: 1 }, /was not called.*Fill in b\./],
  ["the tool's own error", 'files read_text_file', { path: 'missing.txt' }, /ENOENT.*Fix its cause/],
  ['a request for input', 'everything trigger-elicitation-request', {}, /asked for input.*nobody can answer/],
  [
    'a variable with no value',
    'everything echo',
    { message: '{{steps.b}}' },
    /\{\{steps\.b\}\} has no value.*Move the hook/,
  ],
])('names %s, and continues after an optional hook', async (_, target, args, message) => {
  const workflow = hooked([callHook('try', after('a'), target, args)]);
  await install(project, workflow, {
    everything: realServer('everything'),
    files: realServer('filesystem', project.root),
    down: { command: 'no-such-program' },
  });
  const claude = sessionOf(project);
  await claude.walk('start');
  const { code, stdout } = await claude.step('a');
  expect(stdout).toMatch(message);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Next: `b`')]);
  expect((await latestRun(project)).hooks).toMatchObject([{ status: 'failed', error: expect.stringMatching(message) }]);
});

it('stops the run when a required hook times out, and neither retries it nor runs the next', async () => {
  const slow = callHook(
    'slow',
    after('a'),
    'everything trigger-long-running-operation',
    { duration: 60 },
    { ...required, timeoutSeconds: 6 },
  );
  await install(project, hooked([slow, echoHook('next', after('a'))]));
  const claude = sessionOf(project);
  await claude.walk('start');
  expect(await claude.step('a')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/within 6 s.*longer timeout.*\nThe run has failed/),
  });
  expect((await claude.step('a')).code).toBe(1);
  expect((await claude.step('b')).code).toBe(1);
  expect(await claude.send('stop')).toEqual(SILENT);
  const run = await latestRun(project);
  expect([run.status, ...outcomesOf(run)]).toEqual(['failed', 'slow failed']);
});

it('refuses a tool call whose required hook fails, until the user speaks again', async () => {
  await install(
    project,
    hooked([callHook('gate', onTool('beforeTool', 'Read'), 'files read_text_file', { path: 'no.txt' }, required)]),
  );
  const claude = sessionOf(project);
  await claude.walk('start');
  const refusal = { answer: { ...denied('ENOENT').answer, continue: false } };
  expect(await claude.send('beforeRead')).toMatchObject(refusal);
  expect(await claude.send('beforeRead')).toMatchObject(refusal);
  await claude.prompt('Never mind');
  expect(await claude.send('beforeRead')).toEqual(SILENT);
});

it('runs no hook and starts no server that the user has not trusted', async () => {
  project.write('.mcp.json', { mcpServers: { own: faultyServer() } });
  project.write(FILE, hooked([callHook('pid', after('a'), 'own pid', {})]));
  await project.run(['export', FILE]);
  const claude = sessionOf(project);
  expect((await claude.step('start')).stdout).toMatch(`runsheet trust ${FILE}`);
  await project.run(['trust', FILE]);
  expect((await claude.step('a')).stdout).toContain('"own" is not trusted');

  await project.run(['trust', 'own']);
  const plan = project.readJson('.claude/skills/sample/runsheet-plan.json');
  plan.hooks[0].call.arguments = { changed: true };
  project.write('.claude/skills/sample/runsheet-plan.json', plan);
  await claude.walk('b', 'start');
  expect((await claude.step('a')).stdout).toContain('The user has not trusted this hook');
  expect(project.exists('plain.pid')).toBe(false);
});

it('keeps two runs apart, and loses nothing when hooks fire at once', async () => {
  const hooks = [echoHook('who', onTool('afterTool', 'Read'), '{{inputs.who}}')];
  await install(project, hooked(hooks, undefined, [], { inputs: [{ name: 'who' }] }));
  const [one, two] = [sessionOf(project, 'one'), sessionOf(project, 'two')];
  await Promise.all([one.walk('start --input who=one'), two.walk('start --input who=two')]);
  await Promise.all([one.send('afterRead'), one.send('afterRead'), one.walk('a'), two.send('afterRead')]);
  const runs = (await historyOf(project)).map(({ current, hooks }) => [current, hooks.map(({ result }) => result)]);
  expect(runs.sort()).toEqual([
    [['a'], ['Echo: two']],
    [['b'], ['Echo: one', 'Echo: one']],
  ]);
});

it('leaves readable history when it is killed in a call, and does not make the call again', async () => {
  await install(project, hooked([callHook('hang', after('a'), 'own hang', {}, required)]), { own: faultyServer() });
  const claude = sessionOf(project);
  await claude.walk('start');
  const child = project.start(['step', 'sample.one', 'a']);
  await eventually(() => expect(project.exists('called')).toBe(true));
  child.kill('SIGKILL');
  await once(child, 'exit');
  const pid = project.read('plain.pid');
  await eventually(() => expect(isRunning(pid)).toBe(false));
  expect(outcomesOf(await latestRun(project))).toEqual(['hang running']);
  expect(await claude.step('b')).toMatchObject({ code: 1, stdout: expect.stringContaining('stopped during the call') });
  expect(project.read('plain.pid')).toBe(pid);
});

it('masks secrets in history and limits its size, while the server gets the exact value', async () => {
  const [known, shaped] = ['hunter2-very-secret', `ghp_${'a1'.repeat(18)}`];
  const path = join(project.root, 'out.txt');
  const hooks = [
    callHook('env', START, 'everything get-env', {}),
    callHook('save', after('a'), 'files write_file', { path, content: '{{steps.a}}' }),
  ];
  await install(project, hooked(hooks), {
    everything: { ...realServer('everything'), env: { API_TOKEN: known } },
    files: realServer('filesystem', project.root),
  });
  const claude = sessionOf(project);
  const output = `${known} ${shaped} ${'long '.repeat(20_000)}`;
  await claude.walk('start');
  await claude.step('a', '--output', output);
  expect(project.read('out.txt')).toBe(output);
  const stored = project.read('.runsheet/runs/sample.one.json');
  expect(stored).toContain('•••• •••• long');
  expect(stored).not.toMatch(new RegExp(`${known}|${shaped}`));
  expect(stored.length).toBeLessThan(10_000);
  await claude.walk('b');
  expect(readdirSync(join(project.env.RUNSHEET_HOME, 'runs'))).toEqual([]);
});
