import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { trustTargets } from '../../src/operations/trust.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { readHistory } from '../../src/runs/history.ts';
import { reportStep } from '../../src/runs/step.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { decision, step } from '../support/workflows.ts';
import { FILE } from './support.ts';

const output = (n) => ({ output: String(n) });

/** Each part leads from the step `a`, whose result is a number, to `z`. `x` is its own step, and `y` a plain one. */
const PARTS = {
  decision: ['a>x x.yes>y x.no>z y>z', decision, (n) => ({ branch: n ? 'yes' : 'no' })],
  loop: ['a>y y>x x.no>y*1 x.yes>z', decision, (n) => ({ branch: n ? 'yes' : 'no' })],
  atLimit: ['a>x x.no>a*1 x.no>y! x.yes>z y>z', decision, (n) => ({ branch: n > 1 ? 'yes' : 'no' })],
  rule: ['a>x x.yes>y x.no>z y>z', (x, a) => ruled(x, `{{steps.${a}}}`, 'above', '{{inputs.least}}')],
  rescue: ['a>x x>z x.failure>y y>z', (x) => step(x, 'prompt', {}, { onFailure: true }), (n) => ({ failed: !n })],
  fork: ['a>x a>y x>z y>z', step, (n) => ({ failed: n === 3 })],
  list: [
    'a>x x.each>y y>x x.done>z',
    (x) => forEach(x, 'The items', { maxItems: 2 }),
    (n) => ({ output: JSON.stringify(Array(n).fill('item')) }),
  ],
  // It really runs, and exits with the result of the step before it.
  command: [
    'a>x x>z x.failure>y y>z',
    (x, a) => command(x, { command: 'exit "$CODE"', env: { CODE: `{{steps.${a}}}` } }),
  ],
};

const numbers = fc.array(fc.nat(3), { minLength: 1, maxLength: 3 });
const parts = fc.array(fc.record({ kind: fc.constantFrom(...Object.keys(PARTS)), first: fc.nat(3), own: numbers }), {
  minLength: 1,
  maxLength: 4,
});

function build(chosen) {
  const [wires, nodes, steps] = [['start>a0', `a${chosen.length}>end`], [], {}];
  for (const [index, { kind, first, own }] of chosen.entries()) {
    const [shape, nodeOf, answerOf] = PARTS[kind];
    const [a, x] = [`a${index}`, `x${index}`];
    wires.push(shape.replace(/\b[axyz]\b/g, (name) => (name === 'z' ? `a${index + 1}` : name + index)));
    nodes.push(nodeOf === step ? step(x) : nodeOf(x, a));
    steps[a] = [output(first)];
    if (answerOf) steps[x] = own.map(answerOf);
    if (kind === 'command') steps[x] = [{ exitCode: first }];
  }
  const workflow = workflowWithLimits(wires.join(' '), nodes, { tracking: true, inputs: [{ name: 'least' }] });
  return { workflow, scenario: { name: 'random', inputs: { least: 1 }, steps } };
}

/** Exports the workflow, and reports each current step as `runsheet step` does, until the run is over. */
async function realRun(project, workflow, { steps, inputs }) {
  const { root } = project;
  rmSync(join(root, '.runsheet/runs'), { recursive: true, force: true });
  project.write(FILE, workflow);
  if (workflow.nodes.some(({ type }) => type === 'shell')) trustTargets(root, [join(root, FILE)], () => undefined);
  await writeExport(root, await compileExport(root, { workflow, file: FILE, target: 'claude-skill' }));
  const report = (node, typed) => reportStep(root, 'sample.one', { node, input: [], pass: [], fail: [], ...typed });
  await report('start', { input: Object.entries(inputs).map((pair) => pair.join('=')) });
  for (;;) {
    const [record] = readHistory(root);
    if (record.status !== 'running') return record;
    const [id] = record.current;
    const visit = record.steps.filter(({ nodeId }) => nodeId === id).length;
    expect((await report(id, steps[id]?.[visit] ?? steps[id]?.at(-1))).refusal).toBeUndefined();
  }
}

it('a scenario gives the path and status of the same reports in a real run, and so does that run as a scenario', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  const seen = new Set();
  const agrees = fc.asyncProperty(parts, async (chosen) => {
    const { workflow, scenario } = build(chosen);
    const record = await realRun(project, workflow, scenario);
    const real = { status: record.status, path: record.steps.slice(1).map(({ nodeId }) => nodeId) };
    const prepared = prepareWorkflow(workflow);
    expect(runScenario(prepared, scenario)).toMatchObject(real);
    expect(runScenario(prepared, scenarioOfRun(prepared, record, 'again'))).toMatchObject({ ...real, passed: true });
    for (const one of [real.status, ...chosen.map(({ kind }) => kind)]) seen.add(one);
  });
  await fc.assert(agrees, { seed: 17, numRuns: 20 });
  expect([...seen].sort()).toEqual([...Object.keys(PARTS), 'completed', 'failed'].sort());
});

it('a real run keeps its secrets out of its scenario', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const workflow = workflowWithLimits('start>a a>end', [], {
    tracking: true,
    inputs: [{ name: 'password' }, { name: 'issue' }],
  });
  const given = { inputs: { password: 'hunter2-hunter2', issue: '12' }, steps: { a: [{ output: `Used ${token}` }] } };
  const scenario = scenarioOfRun(prepareWorkflow(workflow), await realRun(project, workflow, given), 'masked');
  expect(scenario).toMatchObject({
    inputs: { issue: '12' },
    steps: { a: [{ output: expect.stringContaining('Used') }] },
  });
  expect(JSON.stringify(scenario)).not.toMatch(/hunter2|a1B2a1B2/);
});
