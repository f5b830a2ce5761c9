// Calls that Runsheet sees or makes, in a real Claude Code. They run only with RUNSHEET_CLAUDE; see CONTRIBUTING.md.
import { describe, expect, it } from 'vitest';
import { install, latestRun } from '../runs/support.ts';
import { directStep, HUMIDITY, ruleStep, toolStep, weatherCall } from '../runs/tool-steps.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { CLAUDE, call, claudeProject, play, report } from './support.ts';

const allow = ['mcp__everything', 'mcp__files'];
const weatherIn = (location) => call('mcp__everything__get-structured-content', { location });
const pathOf = ({ steps }) => steps.map(({ nodeId }) => nodeId).join(' ');

async function projectWith(wires, nodes) {
  const project = claudeProject();
  project.write('.claude/settings.json', { enableAllProjectMcpServers: true });
  await install(project, workflowOf(wires, nodes, { tracking: true }));
  return project;
}

describe.runIf(CLAUDE)('in Claude Code', () => {
  it('a rule decides on a result that the model never typed', async () => {
    const nodes = [step('weather', 'mcp', weatherCall('Chicago'), HUMIDITY), ruleStep('humid')];
    const project = await projectWith('start>weather weather>humid humid.yes>warn humid.no>end warn>end', nodes);
    const script = [report('start'), weatherIn('Los Angeles'), weatherIn('Chicago'), report('warn')];
    const received = await play(project, script, { allow });
    expect(received[2]).toContain('arguments differ');
    expect(received[3]).toMatch(/Runsheet decided.*82.*Next: .*warn/);
    const run = await latestRun(project);
    expect([run.status, pathOf(run)]).toEqual(['completed', 'start weather humid warn']);
  });

  it("the error of the agent's call takes the failure path, and a command still waits for a report", async () => {
    const read = toolStep('read', 'files read_text_file', { path: 'missing.txt' }, { onFailure: true });
    const create = step('create', 'shell', { command: 'touch missing.txt' });
    const project = await projectWith('start>read read>end read.failure>create create>end', [read, create]);
    const received = await play(
      project,
      [report('start'), call('mcp__files__read_text_file', { path: 'missing.txt' })],
      { allow },
    );
    expect(received[2]).toMatch(/as failed.*runsheet step \S+ create/);
    expect(project.exists('missing.txt')).toBe(false);
  });

  it('a result that Claude Code cuts is not taken for the real one', async () => {
    const nodes = [
      toolStep('read', 'files read_text_file', { path: 'long.txt' }),
      directStep('echo', 'everything echo', { message: '{{steps.read}}' }),
    ];
    const project = await projectWith('start>read read>echo echo>end', nodes);
    project.write('long.txt', 'A few words\n'.repeat(30_000));
    const script = [
      report('start'),
      call('mcp__files__read_text_file', { path: 'long.txt' }),
      report("read --output 'Words'"),
    ];
    expect((await play(project, script, { allow }))[2]).toContain('too long for Runsheet to see');
    expect((await latestRun(project)).steps.at(-1).output).toBe('Echo: Words');
  });
});
