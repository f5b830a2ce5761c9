import { expect, it } from 'vitest';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { generateScenarios } from '../../src/rehearsal/generate-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { directStep, HUMIDITY, ruleStep, toolStep } from '../runs/tool-steps.ts';
import { workflowOf } from '../support/workflows.ts';

const echo = (name, message = 'Hello') => directStep(name, 'everything echo', { message });
const directCodes = (workflow) =>
  validateWorkflow(workflow).flatMap(({ code }) => (code.includes('DIRECT') ? code : []));

it('warns once where a server is used both directly and by the agent', () => {
  const wires = 'start>a a>b b>c c>end';
  expect(directCodes(workflowOf(wires, [echo('a'), echo('b')]))).toEqual([]);
  const mixed = workflowOf(wires, [echo('a'), echo('b'), toolStep('c', 'everything echo')]);
  expect(directCodes(mixed)).toEqual(['MCP_DIRECT_SHARED_SERVER']);
});

it('refuses a variable that only a model could fill in', () => {
  expect(directCodes(workflowOf('start>a a>end', [echo('a', '{{topic}}')]))).toEqual(['MCP_DIRECT_FREE_VARIABLE']);
});

it('gives the call to the agent only in an untracked target', () => {
  const workflow = workflowOf('start>a a>end', [echo('a')]);
  workflow.nodes[1].data.annotations = { readOnlyHint: true };
  const tracked = exportWorkflow(workflow, { target: 'claude-skill' }).files[0].text;
  expect(tracked).toContain('Runsheet calls `mcp__everything__echo`');
  expect(tracked).not.toMatch(/allowed-tools:.*echo/);
  const untracked = exportWorkflow(workflow, { target: 'prompt' }).files[0].text;
  expect(untracked).toContain('Call `echo`');
  expect(untracked).not.toContain('Runsheet calls');
});

it('a scenario gives a direct step its result by field name', () => {
  const outputs = [{ ...HUMIDITY.outputs[0], path: ['air', 'humidity'] }];
  const nodes = [directStep('weather', 'everything echo', {}, { outputs }), ruleStep('humid')];
  const prepared = prepareWorkflow(
    workflowOf('start>weather weather>humid humid.yes>warn humid.no>end warn>end', nodes),
  );
  const scenario = {
    name: 'Humid',
    steps: { weather: [{ output: { humidity: 82 } }] },
    expect: { status: 'completed', path: ['weather', 'humid', 'warn'] },
  };
  expect(runScenario(prepared, scenario)).toMatchObject({ passed: true });
});

it('generated scenarios cover the rule after a direct step, and its failure path', () => {
  const nodes = [directStep('weather', 'everything echo', {}, { ...HUMIDITY, onFailure: true }), ruleStep('humid')];
  const wires = 'start>weather weather>humid weather.failure>guess guess>end humid.yes>warn humid.no>end warn>end';
  const prepared = prepareWorkflow(workflowOf(wires, nodes));
  const { scenarios } = generateScenarios(prepared, []);
  const paths = scenarios.map((scenario) => runScenario(prepared, scenario).rehearsal.simulation.path.join(' '));
  expect(paths.sort()).toEqual(['weather guess', 'weather humid', 'weather humid warn']);
});

it('a diff flags a call that becomes direct or changes', () => {
  const versions = [toolStep('a', 'everything echo', { message: 'Hello' }), echo('a'), echo('a', 'Goodbye')];
  const [byAgent, direct, changed] = versions.map((node) => workflowOf('start>a a>end', [node]));
  expect(compareWorkflows(byAgent, direct).changes).toMatchObject([{ sensitive: true }]);
  expect(compareWorkflows(direct, changed).changes).toMatchObject([{ sensitive: true }]);
});
