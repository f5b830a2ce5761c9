import { expect, it } from 'vitest';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { generateScenarios } from '../../src/rehearsal/generate-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { scenarioOfRun } from '../../src/rehearsal/scenario-from-run.ts';
import { changeKind } from '../../src/workflow/edits/change-kind.ts';
import { joinWithNext } from '../../src/workflow/edits/join.ts';
import { updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { sideEffectsOf } from '../../src/workflow/edits/side-effects/index.ts';
import { replaceEverywhere } from '../../src/workflow/edits/text.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, forEach, ruled } from '../engine/support.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

const optionsOf = (...labels) => labels.map((label, index) => ({ id: `o${index}`, label }));
const IF_CHOSEN = { rule: { value: '{{steps.ask.chosen}}', is: 'contains', to: 'Security' } };
const IF_UI = { condition: 'The change touches the UI' };

const reviewing = (rest) =>
  workflowOf(
    'start>ask ask>security security>looks looks>shots shots>sum sum>end',
    [
      step('ask', 'askUserQuestion', {
        questionText: 'Which?',
        multiSelect: true,
        options: optionsOf('Security', 'Speed'),
      }),
      step('security', 'prompt', {}, { onlyIf: IF_CHOSEN }),
      step('looks', 'prompt', {}, { onlyIf: IF_UI }),
      command('shots', { required: true, recheck: true }, { onlyIf: IF_UI }),
      step('sum', 'prompt', { prompt: 'Sum up {{steps.security}} and {{steps.looks}}.' }),
    ],
    rest,
  );
const withOnlyIf = (id, onlyIf, workflow = reviewing()) => updateNode(workflow, id, { onlyIf });
const codesOf = (workflow) => validateWorkflow(workflow).map(({ code }) => code);

it('checks a rule and a condition, and needs no question mark on the result of a step that may be skipped', () => {
  expect(codesOf(reviewing())).toEqual([]);
  expect(codesOf(withOnlyIf('looks', { condition: ' ' }))).toEqual(['CONDITION_EMPTY']);
  expect(codesOf(withOnlyIf('looks', { rule: { ...IF_CHOSEN.rule, to: 'Style' } }))).toEqual(['RULE_TYPE']);
  expect(codesOf(withOnlyIf('ask', IF_UI))).toEqual(['FIELD_IGNORED']);
  const testsLaterStep = { rule: { value: '{{steps.sum.outcome}}', is: 'equals', to: 'failed' } };
  expect(codesOf(withOnlyIf('looks', testsLaterStep))).toEqual(['VARIABLE_NOT_RUN']);
});

it('warns of a number from a step that may be skipped, unless an earlier test guards it', () => {
  const failed = { value: '{{steps.shots.exitCode}}', is: 'above', to: 0 };
  const ran = { value: '{{steps.shots.outcome}}', is: 'differs', to: 'skipped' };
  expect(codesOf(withOnlyIf('sum', { rule: { all: [failed, ran] } }))).toEqual(['RULE_ON_SKIPPED']);
  expect(codesOf(withOnlyIf('sum', { rule: { all: [ran, failed] } }))).toEqual([]);
});

it('a check that a policy requires may not be on a step that can be skipped', () => {
  const origin = { plugin: 'safety', hook: 'scan' };
  const checkedAt = (id) =>
    reviewing({ mcpHooks: [{ ...hookOn(id, 'scan'), origin }], requiredChecks: [{ ...origin, phase: 'validate' }] });
  expect(codesOf(checkedAt('sum'))).toEqual([]);
  expect(codesOf(checkedAt('looks'))).toEqual(['REQUIRED_CHECK_AVOIDABLE']);
});

it('follows a renamed step or option, reports a removed option, and is not lost in a join', () => {
  const before = reviewing();
  const ruleIn = (workflow) => nodeOf(workflow, 'security').onlyIf.rule;
  const relabelled = (...labels) => updateNodeData(before, 'ask', { options: optionsOf(...labels) });
  expect(ruleIn(renameNode(before, 'ask', 'pick')).value).toBe('{{steps.pick.chosen}}');
  expect(ruleIn(relabelled('Safety', 'Speed')).to).toBe('Safety');
  expect(ruleIn(replaceEverywhere(before, { find: 'Security', matchCase: true }, 'Safety')).to).toBe('Safety');
  expect(sideEffectsOf(before, changeKind(before, 'looks', 'ifElse'))).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('now always runs') }),
  );
  const removed = updateNodeData(before, 'ask', { options: optionsOf('Security', 'Speed').slice(1) });
  expect(sideEffectsOf(before, removed)[0].message).toContain('no longer offers');
  expect(() => joinWithNext(before, 'security')).toThrow('differ in when they run');
});

it('a field named "onlyIf" in a file of format 1.4.0 skips nothing', () => {
  const { workflow } = readWorkflow(JSON.stringify({ ...reviewing(), schemaVersion: '1.4.0' }));
  expect(workflow.nodes.filter(({ onlyIf }) => onlyIf)).toEqual([]);
  expect(readWorkflow(JSON.stringify(reviewing())).workflow).toEqual(reviewing());
});

it('a new or changed onlyIf on a required check is a way around it, and a removed one is not', () => {
  const waysAround = (before, after) =>
    compareWorkflows(before, after).changes.filter(({ subject }) => subject.startsWith('way around'));
  const always = withOnlyIf('shots', undefined);
  expect(waysAround(always, reviewing())).toMatchObject([{ name: 'shots', sensitive: true }]);
  expect(waysAround(reviewing(), withOnlyIf('shots', IF_CHOSEN))).toHaveLength(1);
  expect(waysAround(reviewing(), always)).toEqual([]);
  expect(waysAround(reviewing(), renameNode(reviewing(), 'sum', 'total'))).toEqual([]);
});

it('the export says when each step is skipped, and how to report that', () => {
  const [{ text }] = exportWorkflow(reviewing()).files;
  expect(text).toContain('Runsheet skips this step unless `{{steps.ask.chosen}}` contains `"Security"`.');
  expect(text).toContain('unless this holds: The change touches the UI\n\nIf you skip it, report `looks --skip`.');
  expect(text).toContain('First report `shots --begin` if it holds, or else `shots --skip`.');
  const untracked = updateNodeData(reviewing(), 'shots', { required: false });
  expect(exportWorkflow(untracked).files[0].text).toContain('\nSkip this step unless `{{steps.ask.chosen}}` contains');
});

const overItems = workflowOf(
  'start>each each.each>build build>log build.failure>log log>each each.done>check check.yes>end check.no>tell tell>end',
  [forEach('each', 'Packages'), command('build'), ruled('check', '{{steps.each.failedItems}}', 'empty')],
);

it.each([
  ['optional steps', reviewing()],
  ['failed items', overItems],
])('generates scenarios that cover %s, and that pass', (_, workflow) => {
  const prepared = prepareWorkflow(workflow);
  const { scenarios, uncovered } = generateScenarios(prepared, []);
  expect(uncovered).toEqual([]);
  for (const scenario of scenarios) expect(runScenario(prepared, scenario).message).toBeUndefined();
});

it('a scenario skips a step by its condition, never by its rule, and a skipped step is not in the path', () => {
  const prepared = prepareWorkflow(reviewing());
  const steps = { ask: [{ output: ['Speed'] }], shots: [{ skipped: true }] };
  const { path, rehearsal } = runScenario(prepared, { name: 'a', steps });
  expect(path).toEqual(['ask', 'looks', 'sum']);
  expect(runScenario(prepared, scenarioOfRun(prepared, rehearsal.simulation.record, 'b')).passed).toBe(true);
  const byRule = { name: 'c', steps: { security: [{ skipped: true }] } };
  expect(runScenario(prepared, byRule).message).toContain('A rule decides');
});
