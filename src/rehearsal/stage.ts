import type { RunExit, RunMcpHook, RunPlan, RunStep } from '../engine/plan.ts';
import { runPlanOf } from '../export/hooks/run-plan.ts';
import { type Plan, planFlow } from '../export/plan.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { isKnown, isStart, titleOf } from '../workflow/node.ts';
import { withForeignAsText } from '../workflow/references.ts';

/** A workflow made ready to be walked, any number of times. */
export interface Stage {
  workflow: Workflow;
  flow: Plan;
  plan: RunPlan;
}

/** Takes a workflow as it stands, errors and all. It throws only if there is nothing that the engine could follow. */
export function stageOf(written: Workflow): Stage {
  const workflow = withForeignAsText(written);
  if (!workflow.nodes.some(isStart)) throw new UserError('invalid', 'The workflow has no start. Add one.');
  const unknown = workflow.nodes.find((node) => !isKnown(node) && !node.disabled);
  if (unknown) {
    throw new UserError('invalid', `"${titleOf(unknown)}" is of an unknown kind. Replace, disable or delete it.`);
  }
  const flow = planFlow(workflow, undefined);
  const files = Object.fromEntries(workflow.attachments?.map(({ name, path }) => [name, path]) ?? []);
  return { workflow, flow, plan: runPlanOf(workflow, flow, workflow.name, files) };
}

interface Branch {
  port: string;
  label?: string;
}

/** What a scenario calls a branch: its label, unless that would leave doubt. */
export function branchName(branches: Branch[], { port, label }: Branch): string {
  return label?.trim() && branches.filter((other) => other.label === label).length === 1 ? label : port;
}

export function branchNamed({ exits }: RunStep, name: string): RunExit | undefined {
  return (
    exits.find((exit) => branchName(exits, exit) === name) ??
    exits.find(({ port, word }) => port === name || word === name) ??
    exits.find(({ label }) => label?.toLowerCase() === name.toLowerCase())
  );
}

/** What a scenario calls a hook: its name, unless that would leave doubt. */
export function hookName({ mcpHooks = [] }: Workflow, { id, name }: McpHook | RunMcpHook): string {
  return name.trim() && mcpHooks.filter((other) => other.name === name).length === 1 ? name : id;
}

export const hookNamed = (workflow: Workflow, name: string): McpHook | undefined =>
  workflow.mcpHooks?.find((hook) => hookName(workflow, hook) === name) ??
  workflow.mcpHooks?.find(({ id }) => id === name);
