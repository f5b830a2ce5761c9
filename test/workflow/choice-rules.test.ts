import { expect, it } from 'vitest';
import { updateNode, updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { sideEffectsOf } from '../../src/workflow/edits/side-effects/index.ts';
import { replaceEverywhere } from '../../src/workflow/edits/text.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { hookOn, step, workflowOf } from '../support/workflows.ts';

const optionsOf = (...labels) => labels.map((label, index) => ({ id: `o${index}`, label }));
const ruleOn = (name, to, is = 'equals') => ({ value: `{{steps.${name}}}`, is, to });
const RULES = [ruleOn('ask', 'Production'), ruleOn('ask', 'Staging'), ruleOn('other', 'Production')];
const asking = (rules = RULES) =>
  workflowOf(
    'start>ask other>check',
    [
      step('ask', 'askUserQuestion', { questionText: 'Where?', options: optionsOf('Production', 'Staging') }),
      step('check', 'switch', {
        branches: rules.map((rule, index) => ({ id: `b${index}`, label: `B${index}`, rule })),
      }),
    ],
    { mcpHooks: [{ ...hookOn('check', 'audit', ''), expect: RULES[0] }] },
  );
const relabelled = (workflow, ...labels) => updateNodeData(workflow, 'ask', { options: optionsOf(...labels) });
const operands = (workflow) => [
  ...nodeOf(workflow, 'check').data.branches.map(({ rule }) => rule.to),
  workflow.mcpHooks[0].expect.to,
];
const told = (before, after) => sideEffectsOf(before, after).map(({ message }) => message);

it('a renamed option takes its rules along, in branches and hooks, and no others', () => {
  const before = asking();
  const after = relabelled(before, 'Live', 'Staging');
  expect([operands(after), told(before, after)]).toEqual([['Live', 'Staging', 'Production', 'Live'], []]);
});

it('the branches of a decision follow even if it also stores an "Only if" on that option', () => {
  const after = relabelled(updateNode(asking(), 'check', { onlyIf: { rule: RULES[0] } }), 'Live', 'Staging');
  expect(operands(after)).toEqual(['Live', 'Staging', 'Production', 'Live']);
  expect(nodeOf(after, 'check').onlyIf.rule.to).toBe('Live');
});

it('two options can swap their labels', () => {
  expect(operands(relabelled(asking(), 'Staging', 'Production'))).toEqual([
    'Staging',
    'Production',
    'Production',
    'Staging',
  ]);
});

it('Replace all changes each rule once, also in a hook', () => {
  const after = replaceEverywhere(asking(), { find: 'Production', matchCase: true }, 'Production EU');
  expect(operands(after)).toEqual(['Production EU', 'Staging', 'Production EU', 'Production EU']);
});

it('says so when a rule cannot follow', () => {
  const before = asking([ruleOn('ask', 'Staging'), ruleOn('ask', 'Prod', 'contains')]);
  expect(told(before, relabelled(before, 'Live'))).toEqual([
    'A rule in "check" tests for "Staging", which "ask" no longer offers.',
    'A rule in "check" tests for "Prod", which "ask" no longer offers.',
  ]);
});
