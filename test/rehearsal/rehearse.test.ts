import { expect, it } from 'vitest';
import { agentPromptOf } from '../../src/rehearsal/agent-prompt.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { rehearse } from '../../src/rehearsal/rehearse.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { scenarioOf } from '../../src/rehearsal/scenario.ts';
import { workflowWithLimits } from '../engine/support.ts';
import { audit } from '../support/audit.ts';
import { decision, hookOn, step, workflowOf } from '../support/workflows.ts';

const at = (id, answer = {}) => ({ id, answer });
const hook = (id, answer = {}) => ({ id, isHook: true, answer });
const asked = ({ simulation }) => simulation.pending().map(({ kind, id }) => `${kind} ${id}`);

it('asks for each kind of step in turn, and decides by rules itself', () => {
  const prepared = prepareWorkflow(audit());
  const plan = at('plan', { output: { files: ['a.ts', 'b.ts'], risk: 'high' } });
  const moves = [plan, at('review'), at('review'), at('findings', { output: ['typo'] }), at('mend')];
  const after = (count) => rehearse(prepared, {}, moves.slice(0, count));
  expect([0, 1, 3, 4, 5].flatMap((count) => asked(after(count)))).toEqual([
    'step plan',
    'step review',
    'list findings',
    'step mend',
    'command tests',
  ]);
  const { simulation } = after(4);
  expect(simulation.path).toEqual(['plan', 'risky', 'reviews', 'review', 'review', 'findings']);
  expect(agentPromptOf(simulation, simulation.pending()[0]).text).toContain('Mend finding 1: typo');
  expect(after(5).simulation.pending()[0].command.env).toEqual({ CHECK: 'tools/check.sh', BASE: 'main' });
});

it('names the values that a prompt lacks, and refuses a result that does not fit', () => {
  const outputs = [{ name: 'count', type: 'number' }];
  const nodes = [step('a', 'prompt', { prompt: 'Fix {{inputs.issue}} in {{inputs.repo}}.' }, { outputs })];
  const prepared = prepareWorkflow(
    workflowOf('start>a a>end', nodes, { inputs: [{ name: 'issue' }, { name: 'repo' }] }),
  );
  const { simulation, error, played } = rehearse(prepared, { issue: 12 }, [at('a', { output: { count: 'x' } })]);
  expect(error).toContain('"count" must be a number');
  expect(played).toEqual([]);
  const { text, missing } = agentPromptOf(simulation, simulation.pending()[0]);
  expect(text).toContain('Fix 12 in {{inputs.repo}}.');
  expect(missing).toEqual(['{{inputs.repo}}']);
});

it('tells a step without markup, and with the instructions for every step', () => {
  const prompt = 'Fix *this*:\n```js\n{{inputs.issue}}\n```';
  const options = ['Yes', 'No'].map((label) => ({ id: label, label, description: `*${label}* <now>` }));
  const nodes = [step('a', 'prompt', { prompt }), step('b', 'askUserQuestion', { questionText: '# Ship?', options })];
  const rest = { inputs: [{ name: 'issue' }], instructions: 'Keep to {{inputs.issue}}.' };
  const { simulation } = rehearse(prepareWorkflow(workflowOf('start>a start>b', nodes, rest)), { issue: 12 }, []);
  const [first, second] = simulation.pending().map((ask) => agentPromptOf(simulation, ask));
  expect(first).toEqual({ text: 'Fix *this*:\n```js\n12\n```', instructions: 'Keep to 12.', missing: [] });
  expect(second.text).toContain('\n\n# Ship?\n\n- "Yes": *Yes* <now>\n');
});

it('keeps the later answers when a step is put in before them', () => {
  const moves = [at('a'), at('b')];
  const longer = prepareWorkflow(workflowOf('start>a a>new new>b b>end'));
  expect(asked(rehearse(longer, {}, moves))).toEqual(['step new']);
  expect(rehearse(longer, {}, [...moves, at('new')]).simulation.record.status).toBe('completed');
});

it('fires hooks on steps and on tool calls, and judges what they return', () => {
  const check = { ...hookOn('a', 'check'), expect: { value: '{{result.ok}}', is: 'equals', to: true } };
  const action = { serverId: 'everything', mode: 'fullNaturalLanguage', taskDescription: 'Look at {{tool.name}}' };
  const gate = { ...hookOn('a', 'gate'), when: { event: 'beforeTool', tool: 'mcp__everything' }, action };
  const call = step('b', 'mcp', { serverId: 'everything', mode: 'detailed', toolName: 'echo' });
  const prepared = prepareWorkflow(workflowOf('start>a a>b b>end', [call], { mcpHooks: [check, gate] }));
  const run = (...moves) => rehearse(prepared, {}, [at('a'), ...moves]);
  expect(asked(run())).toEqual(['hook check']);
  expect(run(hook('check', { output: { ok: false } })).simulation.record.reason).toContain('It expects that');
  expect(asked(run(hook('check', { output: { ok: true } })))).toEqual(['step b']);
  expect(asked(run(hook('check'), at('b')))).toEqual(['hook gate']);
  expect(run(hook('check'), at('b'), hook('gate')).simulation.record.status).toBe('completed');
  const { simulation } = run(hook('check'), at('b'), hook('gate', { failed: true }));
  expect([simulation.record.status, simulation.path]).toEqual(['failed', ['a']]);
});

it('has the guard refuse an early stop, and give up after three', () => {
  const prepared = prepareWorkflow(workflowOf('start>a a>end', [], { mcpHooks: [hookOn('a', 'check')] }));
  const rehearsal = rehearse(prepared, {}, Array(4).fill({ id: 'a', stop: true }));
  expect(rehearsal.played[0].guardRefusal).toContain('is not finished');
  const scenario = scenarioOf('Gives up', rehearsal);
  expect(scenario).toEqual({ name: 'Gives up', steps: { a: [{ stops: 4 }] }, expect: { status: 'failed', path: [] } });
  expect(runScenario(prepared, scenario).passed).toBe(true);
});

it('saves a rehearsal as the shortest scenario that says the same', () => {
  const prepared = prepareWorkflow(workflowWithLimits('start>a a>ok ok.no>a*3 ok.yes>end', [decision('ok')]));
  const moves = ['no', 'no', 'yes'].flatMap((branch) => [at('a'), at('ok', { branch })]);
  const scenario = scenarioOf('Twice', rehearse(prepared, {}, moves));
  expect(scenario.steps).toEqual({ ok: [{ branch: 'no' }, { branch: 'no' }, { branch: 'yes' }] });
  expect(runScenario(prepared, scenario)).toMatchObject({ passed: true, status: 'completed' });
});
