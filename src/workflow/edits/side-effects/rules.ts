import type { Flow } from '../../document.ts';
import type { McpHook } from '../../hooks.ts';
import { choicesOf, type WorkflowNode } from '../../node.ts';
import { partsOf, type Rule, type SingleRule } from '../../rules.ts';
import { expectedAnswer, labelsOf } from '../choice-rules.ts';
import { changedNodesOf, type EditComparison, quoted, type SideEffect } from './comparison.ts';

/** A comparison, with the id and name of the step or hook that has it. */
interface OwnedRule {
  id: string;
  name: string;
  rule: SingleRule;
}

const comparisonsOwnedBy = ({ id, name }: WorkflowNode | McpHook, rule: Rule | undefined): OwnedRule[] =>
  partsOf(rule).map((part) => ({ id, name, rule: part }));

function rulesIn(flow: Flow, hooks: McpHook[]): OwnedRule[] {
  const ofSteps = flow.nodes.flatMap((node) => {
    const rules = [node.onlyIf?.rule, ...choicesOf(node).map(({ rule }) => rule)];
    return rules.flatMap((rule) => comparisonsOwnedBy(node, rule));
  });
  const ofHooks = hooks.flatMap((hook) => comparisonsOwnedBy(hook, hook.expect));
  return [...ofSteps, ...ofHooks];
}

function hasSameLabels(first: WorkflowNode, second: WorkflowNode): boolean {
  return labelsOf(first).join('\n') === labelsOf(second).join('\n');
}

function canMatch({ is }: SingleRule, expected: string, step: WorkflowNode): boolean {
  return labelsOf(step).some((label) => (is === 'contains' ? label.includes(expected) : label === expected));
}

/**
 * Reports rules that test for an option that was removed. Validation cannot, since a user may answer in their own
 * words.
 */
export function* rulesOnRemovedOptions({ after, flows }: EditComparison): Iterable<SideEffect> {
  for (const { kind, was, now } of flows) {
    // Only the main flow has hooks.
    const hooks = kind === 'main' ? after.mcpHooks : undefined;
    for (const { earlier, node } of changedNodesOf({ was, now })) {
      if (hasSameLabels(earlier, node)) continue;
      yield* rulesLeftWithoutOption(rulesIn(now, hooks ?? []), earlier, node);
    }
  }
}

/** `earlier` and `step` are the same step, before and after the edit. */
function* rulesLeftWithoutOption(rules: OwnedRule[], earlier: WorkflowNode, step: WorkflowNode): Iterable<SideEffect> {
  for (const { id, name, rule } of rules) {
    const expected = expectedAnswer(rule, step);
    if (!expected) continue;
    const lostItsOption = canMatch(rule, expected, earlier) && !canMatch(rule, expected, step);
    if (!lostItsOption) continue;
    const message = `A rule in ${quoted(name)} tests for ${quoted(expected)}, which ${quoted(step.name)} no longer offers.`;
    yield { message, ids: [id] };
  }
}
