// Every agent must pass the same tests of the guard. The cases after those are the traps of single agents.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { setUpAgent } from '../../src/operations/setup.ts';
import { AGENTS, agentWithId } from '../../src/runs/agents/index.ts';
import { moveToNewSession } from '../../src/runs/resume.ts';
import { command, withWire } from '../support/audit.ts';
import { createSandbox, realServer } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { PLAYED_AGENTS, playedSession } from './agent-sessions.ts';
import { agentHook, callHook, END, FILE, install, outcomesOf } from './support.ts';

const ALL = AGENTS.map(({ id }) => id);
const WITH_SETUP = AGENTS.filter(({ settings }) => settings).map(({ id }) => id);

/** A project that has the workflow as both kinds of skill. Its tests share it, each in a session of its own. */
function projectWith(workflow) {
  const project = createSandbox();
  afterAll(project.remove);
  beforeAll(async () => {
    await install(project, workflow, { 'my-srv': realServer('everything') });
    expect((await project.run(['export', FILE, '--target', 'agent-skill'])).code).toBe(0);
  });
  return project;
}

async function started(project, id, options) {
  const agent = playedSession(project, id, options);
  await agent.send('invocation');
  return { ...agent, firstReply: await agent.report('start') };
}

describe('a gate', () => {
  const wires = 'start>work work>tests tests>end tests.failure>fix fix>tests';
  const gate = command('tests', { command: 'test -e fixed', required: true });
  const project = projectWith(withWire(workflowOf(wires, [gate]), 'fix>tests', { maxIterations: 20 }));

  async function atFailedGate(id, options) {
    rmSync(join(project.root, 'fixed'), { force: true });
    const agent = await started(project, id, options);
    expect(await agent.finish('work')).toMatch(/tests.*failed/);
    return agent;
  }

  it.each(ALL)('%s cannot stop until it has passed', async (id) => {
    const agent = await atFailedGate(id);
    expect(await agent.stop()).toContain(`runsheet step sample.${agent.session} fix`);
    project.write('fixed', '');
    expect(await agent.finish('fix')).toContain('The run is complete');
    expect(await agent.stop()).toBeUndefined();
    expect(agent.run()).toMatchObject({ status: 'completed', workflow: { file: FILE } });
  });

  it.each(['claude', 'gemini'])('%s is told the session id only if its commands cannot find it', async (id) => {
    const { firstReply, session } = await started(project, id);
    expect(firstReply).toContain(`runsheet step ${id === 'gemini' ? `sample.${session}` : 'sample'} work`);
  });

  it('sees a report with no session id that follows another command', async () => {
    const agent = await started(project, 'claude');
    await agent.stop();
    await agent.send('beforeShell', { tool_input: { command: 'touch notes && runsheet step sample work' } });
    expect((await agent.runStep('work')).lines.join('\n')).not.toContain('not reaching Runsheet');
  });

  it.each(ALL)('%s fails the run if it keeps stopping', async (id) => {
    const agent = await atFailedGate(id);
    const refusals = [await agent.stop()];
    while (refusals.length < 4) refusals.push(await agent.stop('repeatedStop'));
    expect(refusals.map(Boolean)).toEqual([true, true, true, false]);
    expect(agent.run().status).toBe('failed');
  });

  it.each(ALL)('%s must report the start of a skill that it has loaded', async (id) => {
    const agent = playedSession(project, id);
    await agent.send('invocation');
    expect(await agent.stop()).toContain(`runsheet step sample.${agent.session} start`);
  });

  it.each(ALL)('%s may stop to ask, until the user has answered', async (id) => {
    const agent = await started(project, id);
    await agent.report('work', { wait: true });
    expect([await agent.stop(), agent.run().status]).toEqual([undefined, 'waiting']);
    await agent.send('prompt', { prompt: 'The first.' });
    expect(await agent.stop()).toContain('is not finished');
  });

  it.each(WITH_SETUP)('%s is left alone in a session that only mentions a report', async (id) => {
    const agent = playedSession(project, id);
    const { command } = await agent.send('beforeShell', { tool_input: { command: 'echo runsheet step sample start' } });
    expect([command, await agent.stop()]).toEqual([undefined, undefined]);
  });

  it.each([...WITH_SETUP, 'another agent'])('%s without hooks says so, and still needs the gate', async (id) => {
    const agent = await atFailedGate(id, { hasHooks: false });
    expect(agent.firstReply).toMatch(id in PLAYED_AGENTS ? `runsheet setup ${id}` : 'no hooks for this agent');
    expect(agent.run()).toMatchObject({ status: 'running', unwatched: expect.stringContaining('the guard is off') });
    expect(await agent.report('end')).not.toContain('complete');
    project.write('fixed', '');
    expect(await agent.finish('fix')).toContain('The run is complete');
  });

  it.each(WITH_SETUP)('%s leaves an interrupted run, which another session resumes', async (id) => {
    const first = await atFailedGate(id);
    const second = playedSession(project, id);
    const runId = first.run().id;
    expect(await second.report('start', { resume: runId }).catch(String)).toContain('Only the user can continue');
    await first.send('sessionEnd');
    const plan = project.readJson('.agents/skills/sample/runsheet-plan.json');
    const moved = await first.asUser(() => moveToNewSession(project.root, plan, runId));
    const run = id === 'copilot' ? 'sample' : `sample.${second.session}`;
    expect(await second.report('start', { resume: moved.id })).toContain(`step ${run} fix`);
    expect(await second.stop()).toContain('is not finished');
  });

  it('fails the run at the stop that Copilot CLI makes after eight refusals', async () => {
    const agent = await atFailedGate('copilot');
    const refusals = [await agent.stop()];
    while (refusals.length < 9) {
      await agent.finish('fix');
      refusals.push(await agent.stop('repeatedStop'));
    }
    expect(refusals.filter(Boolean)).toHaveLength(8);
    expect(agent.run()).toMatchObject({ status: 'failed', reason: expect.stringContaining('no more refusals') });
  });

  it.each([
    ['stop:0:0"]\ntrusted_hash = "x"', false],
    ['stop:0:0"]\ntrusted_hash = "x"\nenabled = false', true],
    ['stop:1:0"]\ntrusted_hash = "x"', true],
  ])('says whether Codex skips the Stop hook, given the approval %j', async (approval, isSkipped) => {
    const { path } = await setUpAgent(project.root, 'codex');
    const table = `[hooks.state."${join(project.root, path)}:`;
    const folder = join(project.home, '.codex');
    mkdirSync(folder, { recursive: true });
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, 'config.toml'), `${table}pre_tool_use:0:0"]\ntrusted_hash = "x"\n${table}${approval}\n`);
    const { firstReply, run } = await started(project, 'codex');
    expect([firstReply.includes('Stop hook is not approved'), 'unwatched' in run()]).toEqual([isSkipped, isSkipped]);
  });

  it('lets a sub-agent of Copilot CLI end, and answers only its own hooks', async () => {
    const agent = await started(project, 'copilot');
    const answers = [
      await agent.send('subAgentStop', { session_id: 'child', parent_agent_id: agent.session }),
      await agent.send('stop', {}, { workflow: 'sample' }),
      await agent.send('stop', {}, {}),
    ];
    expect(answers.map(({ answer }) => answer)).toEqual([{}, {}, {}]);
  });

  it('guards Copilot CLI when it runs the Claude Code skill', async () => {
    rmSync(join(project.root, '.agents'), { recursive: true });
    const agent = playedSession(project, 'copilot');
    const [, run] = /runsheet step (\S+) start/.exec(project.read('.claude/skills/sample/SKILL.md'));
    expect(await agent.report('start', {}, run)).toContain('runsheet step sample work');
    expect(await agent.stop()).toContain('is not finished');
  });
});

describe('MCP tools', () => {
  const call = { serverId: 'my-srv', mode: 'detailed', toolName: 'get-sum', parameterValues: { a: 1, b: 2 } };
  const hook = agentHook('sum', END);
  const mcpHooks = [{ ...hook, action: { ...hook.action, serverId: 'my-srv' } }];
  const project = projectWith(workflowOf('start>add add>end', [step('add', 'mcp', call)], { mcpHooks }));

  it.each(ALL)('a call of %s counts as a report, and for a hook', async (id) => {
    const agent = await started(project, id);
    expect((await agent.send('afterSum')).context).toContain(`Call ${PLAYED_AGENTS[id].sumTool} yourself`);
    expect(await agent.report('add', { pass: ['sum'] })).toContain('no successful call');
    await agent.send('afterSum', { tool_use_id: 'second' });
    await agent.report('add', { pass: ['sum'] });
    expect(agent.run()).toMatchObject({ status: 'completed', hooks: [{ result: 'The sum of 1 and 2 is 3.' }] });
  });
});

describe('a required hook on tool calls', () => {
  const rest = { required: true, expect: { value: '{{result}}', is: 'contains', to: 'allowed' } };
  const when = { event: 'beforeTool', tool: 'Write|mcp__my-srv__(get-sum|echo)' };
  const mcpHooks = [callHook('vet', when, 'my-srv echo', { message: '{{tool.name}}' }, rest)];
  const project = projectWith(workflowOf('start>work work>end', [], { mcpHooks }));

  it.each(ALL)('holds the calls of %s that match', async (id) => {
    const agent = await started(project, id);
    expect((await agent.send('beforeShell')).refusal).toBeUndefined();
    const { refusal, answer } = await agent.send('beforeSum');
    expect([refusal, ...outcomesOf(agent.run())]).toEqual([expect.stringContaining('"vet" failed'), 'vet failed']);
    // Codex makes the call if the refusal also asks to end the turn.
    if (id === 'codex') expect(answer).not.toHaveProperty('continue');
    expect((await agent.send('beforeWrite')).refusal).toBeDefined();
  });

  it.each(WITH_SETUP)('keeps %s from starting without hooks', async (id) => {
    const agent = await started(project, id, { hasHooks: false });
    expect(agent.firstReply).toContain('"vet" cannot be checked');
    expect(agent.run().status).toBe('failed');
  });
});

describe('recorded events', () => {
  function read(id, name) {
    const input = PLAYED_AGENTS[id].events[name];
    return agentWithId(id).readEvent(input.hook_event_name, input);
  }

  it.each(WITH_SETUP)('give the structured result of a call in %s as JSON', (id) => {
    expect(JSON.parse(read(id, 'afterStructured').call.asReport.result)).toMatchObject({ humidity: 82 });
  });

  it.each(['gemini', 'copilot'])('tell a failure in %s from a success', (id) => {
    const types = ['afterShell', 'afterFailedShell', 'failedCall'].map((name) => read(id, name).type);
    expect(types).toEqual(['afterTool', 'toolFailed', 'toolFailed']);
  });

  it.each(WITH_SETUP)('name the file that %s writes', (id) => {
    expect(read(id, 'beforeWrite').call.input.file_path).toMatch(/n\.md$/);
  });

  it('give the call of a sub-agent in Copilot CLI to the session that started it', () => {
    const { parent_agent_id: parent } = PLAYED_AGENTS.copilot.events.subAgentShell;
    expect(read('copilot', 'subAgentShell')).toMatchObject({ session: parent, isInSubAgent: true });
  });
});

describe('tool names', () => {
  const long = 'list_all_the_open_pull_request_review_comments_of_a_repository_now';

  it.each([
    ['codex', 'mcp__my_srv__my_srv', 'mcp__my-srv__my_srv', 'mcp__my-srv__my_srv'],
    ['codex', 'mcp__my_srv__get_sum', 'mcp__*__get-*', 'mcp__my_srv__get-sum'],
    ['copilot', 'my-srv-get-sum', 'Bash, mcp__my-srv__get_sum', 'mcp__my-srv__get_sum'],
    ['copilot', 'a-b-fail', 'mcp__a_b', 'mcp__a_b__fail'],
    ['copilot', 'my-srv-delete_file', 'mcp__*__delete_*', 'mcp__my-srv__delete_file'],
    ['copilot', 'my-srv-get-sum', 'mcp__my-srv__(get-|list-)+sum', 'mcp__my-srv__get-sum'],
    ['copilot', `my-srv-${long}`.slice(0, 64), `mcp__my-srv__${long}`, `mcp__my-srv__${long}`],
  ])('%s: %s is read for the pattern %s', (id, tool, pattern, expected) => {
    expect(agentWithId(id).nameInPlan(tool, [pattern])).toBe(expected);
  });
});

describe('in the sandbox of Codex', () => {
  const count = command('count', { command: 'echo x >> runs.txt; node -p "fs.fstatSync(1).isFIFO()"' });
  const project = projectWith(workflowOf('start>count count>work work>end', [count], { tracking: true }));

  it('a command gets real pipes, and runs once although no hook has taken its outcome', async () => {
    const agent = await started(project, 'codex');
    expect(project.exists('runs.txt')).toBe(false);
    await agent.runStep('count');
    expect(await agent.report('count')).toContain('If none comes, tell the user');
    expect([project.read('runs.txt'), agent.run().steps.at(-1).output.trim()]).toEqual(['x\n', 'true']);
  });
});
