// A rule tests a question's answer by an option's label, so the two must change together.
import type { Flow, FlowId, Workflow } from '../document.ts';
import { choicesOf, type WorkflowNode } from '../node.ts';
import { CHOSEN } from '../results.ts';
import { mapParts, type Rule, type SingleRule, takesOperand } from '../rules.ts';
import { isBlank, mapKeeping } from '../values.ts';
import { wholeVariable } from '../variables.ts';
import { editFlow } from './flow.ts';

/** The text that `rule` compares the answer of `step` with. Returns undefined if the rule tests something else. */
export function expectedAnswer(rule: SingleRule, step: WorkflowNode): string | undefined {
  if (!takesOperand(rule.is) || rule.to === undefined) return undefined;
  const variable = wholeVariable(rule.value);
  const namesStep = variable?.scope === 'steps' && variable.name === step.name;
  const testsAnswer = namesStep && (variable.field === undefined || variable.field === CHOSEN);
  return testsAnswer ? String(rule.to).trim() : undefined;
}

export const labelsOf = (step: WorkflowNode): string[] => choicesOf(step).map(({ label }) => label.trim());

/** Maps old labels to new ones. A blank or duplicate label identifies no choice, and is left out. */
function renamedLabels(before: WorkflowNode, after: WorkflowNode): Map<string, string> {
  const identifies = (label: string, step: WorkflowNode): boolean =>
    !isBlank(label) && labelsOf(step).filter((other) => other === label).length === 1;
  const oldLabels = new Map(choicesOf(before).map(({ id, label }) => [id, label.trim()]));
  const renamed = new Map<string, string>();
  for (const choice of choicesOf(after)) {
    const label = choice.label.trim();
    const oldLabel = oldLabels.get(choice.id) ?? label;
    if (oldLabel !== label && identifies(oldLabel, before) && identifies(label, after)) renamed.set(oldLabel, label);
  }
  return renamed;
}

/** Applies `change` to the rules of a flow's steps: those of an `onlyIf`, and those of a decision's branches. */
function mapStepRules(flow: Flow, change: (rule: Rule) => Rule): WorkflowNode[] {
  return mapKeeping(flow.nodes, (node) => mapBranchRules(mapOnlyIfRule(node, change), change));
}

function mapOnlyIfRule(node: WorkflowNode, change: (rule: Rule) => Rule): WorkflowNode {
  if (!node.onlyIf?.rule) return node;
  const rule = change(node.onlyIf.rule);
  return rule === node.onlyIf.rule ? node : { ...node, onlyIf: { ...node.onlyIf, rule } };
}

function mapBranchRules(node: WorkflowNode, change: (rule: Rule) => Rule): WorkflowNode {
  const choices = choicesOf(node);
  const branches = mapKeeping(choices, (choice) => {
    const rule = choice.rule && change(choice.rule);
    return rule === choice.rule ? choice : { ...choice, rule };
  });
  // Only branches have rules, so choices that have changed are always the step's `branches`.
  return branches === choices ? node : ({ ...node, data: { ...node.data, branches } } as WorkflowNode);
}

/** If the comparison expects an old label as the answer of `step`, it gets the new label. */
function withLabelRenamed(comparison: SingleRule, step: WorkflowNode, newLabels: Map<string, string>): SingleRule {
  const oldLabel = expectedAnswer(comparison, step);
  if (oldLabel === undefined) return comparison;
  const newLabel = newLabels.get(oldLabel);
  return newLabel === undefined ? comparison : { ...comparison, to: newLabel };
}

function mapHookRules(workflow: Workflow, change: (rule: Rule) => Rule): Workflow {
  if (!workflow.mcpHooks) return workflow;
  const mcpHooks = mapKeeping(workflow.mcpHooks, (hook) => {
    const expect = hook.expect && change(hook.expect);
    return expect === hook.expect ? hook : { ...hook, expect };
  });
  return { ...workflow, mcpHooks };
}

/** Updates the rules that name a choice whose label differs between `before` and `after`. */
export function followLabels(workflow: Workflow, before: WorkflowNode, after: WorkflowNode, flowId: FlowId): Workflow {
  const newLabels = renamedLabels(before, after);
  if (newLabels.size === 0) return workflow;
  const change = (rule: Rule): Rule => mapParts(rule, (part) => withLabelRenamed(part, after, newLabels));
  const result = editFlow(workflow, flowId, (flow) => ({ nodes: mapStepRules(flow, change) }));
  return flowId === undefined ? mapHookRules(result, change) : result;
}
