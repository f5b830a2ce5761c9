import { choicesOf, type WorkflowNode } from '../../node.ts';
import type { Rule } from '../../rules.ts';
import { expectedAnswer, labelsOf } from '../choice-rules.ts';
import { type EditComparison, findNode, quoted, type SideEffect } from './comparison.ts';

function canMatch({ is }: Rule, expected: string, step: WorkflowNode): boolean {
  return labelsOf(step).some((label) => (is === 'contains' ? label.includes(expected) : label === expected));
}

/**
 * Reports rules that test for an option that was removed. Validation cannot, since a user may answer in their own
 * words.
 */
export function* rulesOnRemovedOptions({ after, flows }: EditComparison): Iterable<SideEffect> {
  for (const { was, now } of flows) {
    const changedSteps = now.nodes.filter((node, index) => node !== was.nodes[index]);
    for (const step of changedSteps) {
      const earlier = findNode(was, step.id);
      if (!earlier || earlier === step || labelsOf(earlier).join('\n') === labelsOf(step).join('\n')) continue;
      const hooks = now === after ? (after.mcpHooks ?? []) : [];
      const holders = [
        ...now.nodes.flatMap((node) => choicesOf(node).map(({ rule }) => ({ id: node.id, name: node.name, rule }))),
        ...hooks.map(({ id, name, expect }) => ({ id, name, rule: expect })),
      ];
      for (const { id, name, rule } of holders) {
        const expected = expectedAnswer(rule, step);
        if (!rule || !expected || !canMatch(rule, expected, earlier) || canMatch(rule, expected, step)) continue;
        const message = `A rule in ${quoted(name)} tests for ${quoted(expected)}, which ${quoted(step.name)} no longer offers.`;
        yield { message, ids: [id] };
      }
    }
  }
}
