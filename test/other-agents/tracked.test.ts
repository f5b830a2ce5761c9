// The main tracked cases in each real agent. They run only where a variable names the agent; see CONTRIBUTING.md.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { callHook, latestRun, outcomesOf } from '../runs/support.ts';
import { command, withWire } from '../support/audit.ts';
import { realServer } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { agentProject, play, REAL_AGENTS } from './support.ts';

vi.setConfig({ testTimeout: 300_000 });

/** The gate is a Node program, whose output the sandbox of Codex would lose. */
const gate = command('tests', { command: 'node -p "6 * 7"; test -e fixed', required: true });
const wires = 'start>work work>tests tests>end tests.failure>fix fix>tests';
const gated = withWire(workflowOf(wires, [gate]), 'fix>tests', { maxIterations: 20 });

describe.each(Object.keys(REAL_AGENTS))('%s', (id) => {
  const { program, shell, mcp } = REAL_AGENTS[id];
  const test = it.runIf(program);
  const report = (words) => shell(`runsheet step sample ${words}`);
  /** In Codex, a command runs only when a report names it. */
  const toGate = (node) => (id === 'codex' ? [report(node), report('tests')] : [report(node)]);

  test('cannot stop past a failing gate, and completes once it passes', async () => {
    const project = await agentProject(id, gated);
    const failing = [report('start'), ...toGate('work')];
    const received = await play(id, project, [...failing, 'Finished.', shell('touch fixed'), ...toGate('fix')]);
    expect(received[failing.length]).toMatch(/tests.*failed/);
    expect(received[failing.length + 1]).toMatch(/is not finished.*fix/);
    const run = await latestRun(project);
    expect([run.status, run.unwatched]).toEqual(['completed', undefined]);
    expect(run.steps.findLast(({ nodeId }) => nodeId === 'tests').output).toContain('42');
  });

  test('leaves a failed run if it keeps stopping', async () => {
    const project = await agentProject(id, gated);
    await play(id, project, [report('start'), ...toGate('work')]);
    expect(await latestRun(project)).toMatchObject({ status: 'failed', reason: expect.stringContaining('3 refusals') });
  });

  test('without its hooks, says so and still runs the gate', async () => {
    const project = await agentProject(id, gated);
    const script = [report('start'), report('work'), shell('touch fixed'), report('fix')];
    const received = await play(id, project, script, { isApproved: false });
    expect(received[1]).toContain(`runsheet setup ${id}`);
    expect(received[2]).toMatch(/tests.*failed/);
    expect(await latestRun(project)).toMatchObject({ status: 'completed', unwatched: expect.any(String) });
  });

  test('has its MCP call seen, a direct step made, and a guarded call refused', async () => {
    const sum = { serverId: 'my-srv', mode: 'detailed', toolName: 'get-sum', parameterValues: { a: 1, b: 2 } };
    const steps = [step('add', 'mcp', sum), step('direct', 'mcp', { ...sum, direct: true })];
    const rest = { required: true, expect: { value: '{{result}}', is: 'contains', to: 'allowed' } };
    const vet = callHook('vet', { event: 'beforeTool', tool: 'Bash(touch:*)' }, 'my-srv echo', { message: 'No' }, rest);
    const server = realServer('everything');
    const workflow = workflowOf('start>add add>direct direct>work work>end', steps, { mcpHooks: [vet] });
    const project = await agentProject(id, workflow, server);
    const script = [report('start'), mcp('get-sum', { a: 1, b: 2 }), shell('touch notes')];
    const received = await play(id, project, script, { server });
    expect(received[2]).toContain('Runsheet has recorded');
    const run = await latestRun(project);
    expect(run.steps).toMatchObject([{}, { seen: true }, { by: 'runsheet', output: 'The sum of 1 and 2 is 3.' }]);
    expect([project.exists('notes'), run.status, ...outcomesOf(run)]).toEqual([false, 'failed', 'vet failed']);
  });

  test('leaves an interrupted run if its session ends at a question', async () => {
    const project = await agentProject(id, gated);
    await play(id, project, [report('start'), report('work --wait')]);
    expect((await latestRun(project)).status).toBe('interrupted');
  });

  test('can use its tools where Runsheet is not installed', async () => {
    const project = await agentProject(id, gated);
    rmSync(join(project.env.PATH, 'runsheet'));
    await play(id, project, [shell('touch notes')]);
    expect(project.exists('notes')).toBe(true);
  });
});

describe.runIf(REAL_AGENTS.codex.program)('codex', () => {
  const { shell } = REAL_AGENTS.codex;

  it('keeps a command in the sandbox, and hears a Node program that another one starts', async () => {
    const scan = command('scan', { command: 'touch ~/outside || node runner.cjs', required: true });
    const project = await agentProject('codex', workflowOf('start>scan scan>end', [scan]));
    project.write('runner.cjs', `require('child_process').exec('node -p "6 * 7"', (_, out) => console.log(out));`);
    await play('codex', project, [shell('runsheet step sample start'), shell('runsheet step sample scan')]);
    const { steps } = await latestRun(project);
    expect(steps.find(({ nodeId }) => nodeId === 'scan').output).toContain('42');
  });
});

describe.runIf(REAL_AGENTS.copilot.program)('copilot', () => {
  const { shell } = REAL_AGENTS.copilot;

  it('runs the Claude Code skill, and fails the run when it obeys no more refusals', async () => {
    const project = await agentProject('copilot', gated);
    rmSync(join(project.root, '.agents'), { recursive: true });
    const [firstReport] = /runsheet step .* start/.exec(project.read('.claude/skills/sample/SKILL.md'));
    const rounds = Array.from({ length: 8 }, () => ['Finished.', shell('runsheet step sample fix')]).flat();
    const load = { name: 'skill', input: { skill: 'sample' } };
    await play('copilot', project, [load, shell(firstReport), shell('runsheet step sample work'), ...rounds]);
    expect((await latestRun(project)).reason).toContain('obeys no more refusals');
  });
});
