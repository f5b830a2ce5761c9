import { expect, it } from 'vitest';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { generateScenarios } from '../../src/rehearsal/generate-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { KINDS } from '../../src/workflow/kinds/index.ts';
import { assertWorkflow } from '../../src/workflow/shape.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { runOf } from '../engine/support.ts';
import { step, workflowOf } from '../support/workflows.ts';

const RISKY = { value: '{{steps.review.risk}}', is: 'equals', to: 'high' };
const LARGE = { value: '{{steps.review.lines}}', is: 'above', to: 100 };
const outputs = [
  { name: 'risk', type: 'string', choices: ['low', 'high'] },
  { name: 'lines', type: 'number' },
];
const branchesWith = (rule) => [
  { id: 'yes', label: 'yes', rule },
  { id: 'no', label: 'no' },
];
const deciding = (rule) =>
  workflowOf('start>review review>check check.yes>escalate check.no>merge escalate>end merge>end', [
    step('review', 'prompt', {}, { outputs }),
    step('check', 'ifElse', { branches: branchesWith(rule) }),
  ]);
const ruleIn = (workflow) => nodeOf(workflow, 'check').data.branches[0].rule;

function stepAfter(rule, result) {
  const run = runOf(deciding(rule));
  run.walk('start');
  run.report('review', { output: JSON.stringify(result) });
  return run.state.record.current[0];
}

it.each([
  ['low', 1, 'merge', 'merge'],
  ['high', 1, 'merge', 'escalate'],
  ['low', 500, 'merge', 'escalate'],
  ['high', 500, 'escalate', 'escalate'],
])('with %s risk and %i lines, "all" leads to %s and "any" to %s', (risk, lines, afterAll, afterAny) => {
  expect(stepAfter({ all: [RISKY, LARGE] }, { risk, lines })).toBe(afterAll);
  expect(stepAfter({ any: [RISKY, LARGE] }, { risk, lines })).toBe(afterAny);
});

it('a missing value fails the run only if the list gets to it', () => {
  const rule = { any: [RISKY, { value: '{{steps.merge}}', is: 'filled' }] };
  expect(stepAfter(rule, { risk: 'high', lines: 1 })).toBe('escalate');
  expect(stepAfter(rule, { risk: 'low', lines: 1 })).toBeUndefined();
});

it('is checked, renamed, exported and covered test by test', () => {
  const workflow = deciding({ all: [RISKY, LARGE] });
  expect(validateWorkflow(workflow)).toEqual([]);
  expect(validateWorkflow(deciding({ all: [RISKY, { ...LARGE, to: 'many' }] }))).toMatchObject([{ code: 'RULE_TYPE' }]);
  expect(ruleIn(renameNode(workflow, 'review', 'look')).all[1].value).toBe('{{steps.look.lines}}');
  expect(exportWorkflow(workflow).files[0].text).toContain(
    '`{{steps.review.risk}}` is `"high"` and `{{steps.review.lines}}` is above `100`',
  );
  expect(generateScenarios(prepareWorkflow(workflow), []).uncovered).toEqual([]);
});

it.each([{ all: [] }, { all: [{ any: [RISKY] }] }, { all: [RISKY], any: [RISKY] }])('refuses %j', (rule) => {
  expect(() => assertWorkflow(deciding(rule))).toThrow('does not fit the format');
});

it('says which forms a rule may have', () => {
  expect(() => assertWorkflow(deciding({ ...RISKY, any: [LARGE] }))).toThrow('{value, is}, {all} or {any}');
});

it('a field named "any" on a rule of format 1.4.0 gains no meaning', () => {
  const older = { ...deciding({ ...RISKY, any: [LARGE] }), schemaVersion: '1.4.0' };
  expect(ruleIn(readWorkflow(JSON.stringify(older)).workflow)).toEqual({
    ...RISKY,
    originalValues: [{ field: 'any', value: [LARGE] }],
  });
});

it('a merge never mixes a single rule with a list', () => {
  const [base, ours, theirs] = [RISKY, { ...RISKY, to: 'low' }, { any: [RISKY, LARGE] }].map(deciding);
  const { workflow, conflicts } = mergeWorkflows({ base, ours, theirs });
  expect(conflicts).toHaveLength(1);
  expect(ruleIn(workflow)).toEqual(ruleIn(ours));
});

it('a card shows only as much of a rule as has been chosen', () => {
  const gistOf = (rule) => KINDS.ifElse.gist({ branches: branchesWith(rule) });
  expect(gistOf({ value: '', is: 'equals', to: '' })).toBeUndefined();
  expect(gistOf({ ...RISKY, to: '' })).toBe('{{steps.review.risk}} is …');
  expect(gistOf({ any: [RISKY, { ...RISKY, to: 'low' }] })).toBe('{{steps.review.risk}} is "high" or is "low"');
});
