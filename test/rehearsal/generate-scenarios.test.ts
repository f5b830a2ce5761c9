import fc from 'fast-check';
import { expect, it } from 'vitest';
import { coverageOf, describeItem } from '../../src/rehearsal/coverage.ts';
import { withScenarios } from '../../src/rehearsal/edit-scenarios.ts';
import { generateScenarios } from '../../src/rehearsal/generate-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { readScenarios } from '../../src/rehearsal/read-scenarios.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { audit } from '../support/audit.ts';
import { tangle } from '../support/tangle.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { FILE_TEXT, fixing } from './support.ts';

/** Checks the claim by running what was written, after a trip through the file. */
function rest(workflow, had = []) {
  const prepared = prepareWorkflow(workflow);
  const { scenarios, uncovered: unreachable } = generateScenarios(prepared, had);
  const results = readScenarios(withScenarios('', [...had, ...scenarios])).map((one) => runScenario(prepared, one));
  expect(results.flatMap(({ message }) => message ?? [])).toEqual([]);
  const simulations = results.map(({ rehearsal }) => rehearsal.simulation);
  expect(coverageOf(prepared, simulations).uncovered).toEqual(unreachable);
  return { count: scenarios.length, unreachable: unreachable.map(describeItem), scenarios };
}

it('adds only what is missing', () => {
  const had = readScenarios(FILE_TEXT);
  const { scenarios } = rest(fixing(), had);
  expect(scenarios.map(({ name }) => name)).toEqual(['Takes the branch "no" of "ship"']);
  expect(rest(fixing(), [...had, ...scenarios]).count).toBe(0);
});

it('also covers what only a failing scenario takes', () => {
  const prepared = prepareWorkflow(fixing());
  const failing = readScenarios(FILE_TEXT.replace('"yes"', '"no"'));
  const { scenarios } = generateScenarios(prepared, failing);
  const steps = new Set(scenarios.flatMap((scenario) => scenario.expect.path));
  expect(steps).toEqual(new Set(['plan', 'tests', 'fix', 'ship', 'explain']));
});

it.each([false, true])('covers rules, lists, failure paths and a loop at its limit (required: %s)', (required) => {
  const { count, unreachable } = rest(audit({ required }));
  expect(unreachable).toEqual([]);
  expect(count).toBeLessThanOrEqual(5);
});

it('needs two for a chain of twenty rules, each on a value of its own', () => {
  const ids = [...Array(20).keys()];
  const wires = ids.map((n) => `a${n}>r${n} r${n}.yes>b${n} r${n}.no>a${n + 1} b${n}>a${n + 1}`);
  const rules = ids.map((n) => ruled(`r${n}`, `{{steps.a${n}}}`, ['above', 'equals', 'contains', 'empty'][n % 4], n));
  expect(rest(workflowOf(`start>a0 ${wires.join(' ')}`, rules))).toMatchObject({ count: 2, unreachable: [] });
});

it.each([
  ['a loop that a rule ends', 'start>a a>r r.no>b b>a r.yes>end', [ruled('r', '{{steps.a}}', 'equals', 'ok')]],
  [
    'a rule on an item',
    'start>a a>all all.each>r r.yes>b r.no>all b>all all.done>end',
    [forEach('all', '{{steps.a}}'), ruled('r', '{{steps.all.item.kind}}', 'equals', 'bug')],
  ],
  [
    'an exit code',
    'start>c c>end c.failure>r r.yes>a r.no>b',
    [command('c'), ruled('r', '{{steps.c.exitCode}}', 'equals', 3)],
  ],
  ['an input', 'start>r r.yes>a r.no>b', [ruled('r', '{{inputs.n}}', 'below', 0)]],
  ['a loop that has reached its limit', 'start>a a>ok ok.no>a*3 ok.no>b! ok.yes>end', [decision('ok')]],
])('finds its way through %s', (_, wires, nodes) => {
  expect(rest(workflowWithLimits(wires, nodes, { inputs: [{ name: 'n' }] })).unreachable).toEqual([]);
});

it('reaches the last branch of a switch whose rules each read another value', () => {
  const names = [...'abcdefghijkl'];
  const cases = names.map((id) => ({ id, label: id, rule: { value: `{{inputs.${id}}}`, is: 'equals', to: 'on' } }));
  const branches = [{ id: 'other', label: 'Other', isDefault: true }, ...cases];
  const wires = `start>pick ${names.map((id) => `pick.${id}>end`).join(' ')} pick.other>last`;
  const workflow = workflowOf(wires, [step('pick', 'switch', { branches })], {
    inputs: names.map((name) => ({ name })),
  });
  expect(rest(workflow)).toMatchObject({ count: 13, unreachable: [] });
});

it.each([
  ['two numbers that must move together', 'number', ['x', 'above', '{{steps.a.y}}'], ['y', 'above', 10]],
  ['two texts that must be the same', 'string', ['x', 'equals', '{{steps.a.y}}'], ['y', 'equals', 'main']],
  ['a narrow range', 'number', ['x', 'above', 0.5], ['x', 'below', 0.8]],
  ['more than the word itself', 'string', ['x', 'differs', 'ui'], ['x', 'contains', 'ui']],
  ['a list with two items', 'list', ['x', 'contains', 'ui'], ['x', 'contains', 'api']],
  ['a text with two words', 'string', ['x', 'contains', 'ui'], ['x', 'contains', 'api']],
])('meets two rules that need %s', (_, type, ...rules) => {
  const nodes = [
    step('a', 'prompt', {}, { outputs: ['x', 'y'].map((name) => ({ name, type })) }),
    ...rules.map(([field, is, to], index) => ruled(`r${index}`, `{{steps.a.${field}}}`, is, to)),
  ];
  expect(rest(workflowOf('start>a a>r0 r0.yes>r1 r0.no>end r1.yes>both r1.no>end', nodes)).unreachable).toEqual([]);
});

it('takes the longer way to a rule if the shorter one settles it', () => {
  const nodes = [
    ruled('big', '{{inputs.n}}', 'above', 4),
    ruled('named', '{{inputs.t}}', 'differs', 'q'),
    ruled('some', '{{inputs.n}}', 'above', 2),
  ];
  const wires = 'start>big big.yes>some big.no>named named.yes>some named.no>end some.yes>end some.no>few';
  expect(rest(workflowOf(wires, nodes, { inputs: [{ name: 'n' }, { name: 't' }] })).unreachable).toEqual([]);
});

it('names what no run can take', () => {
  const nodes = [ruled('big', '{{steps.a}}', 'above', 5), ruled('small', '{{steps.a}}', 'below', 2), step('stray')];
  const { unreachable } = rest(
    workflowOf('start>a a>big big.yes>small big.no>end small.yes>never small.no>end', nodes),
  );
  expect(unreachable).toEqual(['the branch "yes" of "small"', 'the step "never"', 'the step "stray"']);
});

it('covers any tangle of decisions', () => {
  const isCovered = fc.property(tangle, (workflow) => void expect(rest(workflow).unreachable).toEqual([]));
  fc.assert(isCovered, { seed: 17, numRuns: 40 });
});

it('gives a question one answer, and lists the branch that no answer can reach', () => {
  const options = ['Staging', 'Prod'].map((label) => ({ id: label, label }));
  const nodes = [
    step('where', 'askUserQuestion', { questionText: 'Where?', options }),
    ruled('live', '{{steps.where}}', 'equals', 'Prod'),
  ];
  const { scenarios, unreachable } = rest(
    workflowOf('start>where where.Staging>live where.Prod>end live.yes>end live.no>end', nodes),
  );
  expect(scenarios.map(({ steps }) => steps.where)).toEqual([[{ branch: 'Staging' }], [{ branch: 'Prod' }]]);
  expect(unreachable).toEqual(['the branch "yes" of "live"']);
});

it('covers thirty loops in a row, each up to its limit', () => {
  const ids = [...Array(30).keys()];
  const wires = ids.map((n) => `a${n}>ok${n} ok${n}.no>a${n}*4 ok${n}.no>a${n + 1}! ok${n}.yes>a${n + 1}`);
  const nodes = ids.map((n) => decision(`ok${n}`));
  expect(rest(workflowWithLimits(`start>a0 ${wires.join(' ')}`, nodes)).unreachable).toEqual([]);
});
