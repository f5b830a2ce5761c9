import { permissionsOf } from '../export/permissions.ts';
import { agentActionsOf } from '../workflow/agent-actions.ts';
import type { FlowId, Workflow } from '../workflow/document.ts';
import { allFlows, findFlow, nodesById } from '../workflow/flows.ts';
import { callOf, type McpHook, type RequiredCheck, triggerInWords } from '../workflow/hooks.ts';
import { placed } from '../workflow/layout.ts';
import { isSame } from '../workflow/three-way.ts';
import { recordOf } from '../workflow/values.ts';
import { type Bypass, newBypasses } from './bypasses.ts';
import { changesInSteps, countMovedSteps } from './compare-steps.ts';
import { type Change, changedFields, type Detail } from './details.ts';
import { EMPTY_FLOW, withoutIncidental, withoutOtherModes } from './fields.ts';

export type { Change };

export interface WorkflowDiff {
  /** The sensitive ones come first. */
  changes: Change[];
  /** How many steps have another place on the canvas. */
  moved: number;
}

export const sensitiveFirst = (changes: Change[]): Change[] =>
  changes.toSorted((a, b) => Number(b.sensitive) - Number(a.sensitive));

type StepNameOf = (nodeId: string) => string | undefined;

/** A hook's fields as one flat object, with its trigger in words. */
function hookFieldsOf({ id, when, action, ...rest }: McpHook, stepNameOf: StepNameOf): Record<string, unknown> {
  const stepName = when.nodeId === undefined ? undefined : stepNameOf(when.nodeId);
  return { when: triggerInWords(when.event, when.tool ?? stepName), ...callOf(action), ...rest };
}

function detailsOfAddedHook(hook: McpHook, stepNameOf: StepNameOf): Detail[] {
  // The change itself has the name, and `enabled` is worth showing only if it is false.
  const shown = { ...hookFieldsOf(hook, stepNameOf), name: undefined, enabled: hook.enabled ? undefined : false };
  return changedFields({}, shown);
}

function detailsOfEditedHook(oldHook: McpHook, hook: McpHook, stepNameOf: StepNameOf): Detail[] {
  const details = changedFields(hookFieldsOf(oldHook, stepNameOf), hookFieldsOf(hook, stepNameOf));
  if (!isSame(callOf(oldHook.action), callOf(hook.action))) return details;
  // The call is the same, but what the agent reads about its tool may not be.
  const actionFields = ({ action }: McpHook): unknown => withoutOtherModes(recordOf(withoutIncidental(action)));
  return [...details, ...changedFields(actionFields(oldHook), actionFields(hook))];
}

/** Compares the order of the hooks that both versions have. It uses their new names, so a rename is not a move. */
function detailsOfHookOrder(oldHooks: Map<string, McpHook>, newHooks: Map<string, McpHook>): Detail[] {
  function orderIn(hooks: Map<string, McpHook>): string {
    const sharedIds = [...hooks.keys()].filter((id) => oldHooks.has(id) && newHooks.has(id));
    return sharedIds.map((id) => newHooks.get(id)?.name).join(', ');
  }
  return changedFields(orderIn(oldHooks), orderIn(newHooks), 'order');
}

function changesInHooks(before: Workflow, after: Workflow): Change[] {
  const oldHooks = new Map(before.mcpHooks?.map((hook) => [hook.id, hook]));
  const newHooks = new Map(after.mcpHooks?.map((hook) => [hook.id, hook]));
  const stepNameOf: StepNameOf = (id) => (nodesById(after).get(id) ?? nodesById(before).get(id))?.name;
  const changes: Change[] = [];

  function report(change: Change['change'], name: string, details: Detail[]): void {
    if (change === 'changed' && details.length === 0) return;
    changes.push({ subject: 'hook', name, sensitive: true, change, details });
  }

  const latestHooks = new Map([...oldHooks, ...newHooks]);
  for (const [id, hook] of latestHooks) {
    const oldHook = oldHooks.get(id);
    if (!newHooks.has(id)) report('removed', hook.name, []);
    else if (oldHook) report('changed', hook.name, detailsOfEditedHook(oldHook, hook, stepNameOf));
    else report('added', hook.name, detailsOfAddedHook(hook, stepNameOf));
  }
  // A new order belongs to no single hook, so it is listed under the name "all".
  report('changed', 'all', detailsOfHookOrder(oldHooks, newHooks));
  return changes;
}

/** The permission rules by which an export of the workflow lets the agent use tools without a prompt. */
function preApprovalsOf(workflow: Workflow): Set<string> {
  return new Set(permissionsOf(workflow, agentActionsOf(workflow)).allowed);
}

function changesInPreApprovals(before: Workflow, after: Workflow): Change[] {
  const oldRules = preApprovalsOf(before);
  const newRules = preApprovalsOf(after);
  return [...new Set([...newRules, ...oldRules])]
    .filter((rule) => oldRules.has(rule) !== newRules.has(rule))
    .map((rule) => ({
      subject: 'pre-approval',
      name: rule,
      change: newRules.has(rule) ? 'added' : 'removed',
      sensitive: newRules.has(rule),
      details: [],
    }));
}

/** For example, "security/scan in validate after quality/lint". */
function requiredCheckInWords({ plugin, hook, phase, after = [] }: RequiredCheck): string {
  return [`${plugin}/${hook} in ${phase}`, ...after].join(' after ');
}

/** Splits the workflow's own fields into those that decide what may run, and the others. */
function settingsOf(workflow: Workflow): { sensitive: object; other: object } {
  // The first five fields are named only to keep them out of `rest`.
  const {
    id,
    nodes,
    connections,
    subAgentFlows,
    mcpHooks,
    requiredChecks,
    attachments,
    tracking,
    slashCommandOptions = {},
    ...rest
  } = withoutIncidental(workflow) as Workflow;
  // `allowedTools` is left out, because `changesInPreApprovals` lists the changes to it.
  const { hooks, frontmatter, allowedTools, ...options } = slashCommandOptions;
  const checks = requiredChecks?.map(requiredCheckInWords).join(', ');
  return {
    sensitive: { 'shell hooks': hooks, frontmatter, 'required checks': checks, attachments, tracking },
    other: { ...rest, ...options },
  };
}

function changesInSettings(before: Workflow, after: Workflow): Change[] {
  const oldSettings = settingsOf(before);
  const settings = settingsOf(after);
  const common = { subject: 'settings', name: after.name, change: 'changed' } as const;
  const changes = [
    { ...common, sensitive: true, details: changedFields(oldSettings.sensitive, settings.sensitive) },
    { ...common, sensitive: false, details: changedFields(oldSettings.other, settings.other) },
  ];
  return changes.filter(({ details }) => details.length > 0);
}

export function changeForBypass({ check, from }: Bypass): Change {
  return {
    subject: 'way around the required check',
    name: check,
    change: 'added',
    sensitive: true,
    details: [{ field: 'from', words: [{ text: from }] }],
  };
}

function headerOfSubFlow(workflow: Workflow, flowId: FlowId): { name: string; description?: string } | undefined {
  const flow = workflow.subAgentFlows?.find(({ id }) => id === flowId);
  return flow && { name: flow.name, description: flow.description };
}

/** The change to a sub-flow itself, apart from its steps. */
function changesInSubFlow(before: Workflow, after: Workflow, flowId: FlowId): Change[] {
  const oldHeader = headerOfSubFlow(before, flowId);
  const header = headerOfSubFlow(after, flowId);
  if (isSame(oldHeader, header)) return [];
  const common = { subject: 'sub-flow', name: (header ?? oldHeader)?.name ?? '', sensitive: false, flowId } as const;
  if (!oldHeader) return [{ ...common, change: 'added', details: [] }];
  if (!header) return [{ ...common, change: 'removed', details: [] }];
  return [{ ...common, change: 'changed', details: changedFields(oldHeader, header) }];
}

/** What changed between two versions of a workflow, in the terms of its author. */
export function compareWorkflows(before: Workflow, after: Workflow): WorkflowDiff {
  const lists = [
    newBypasses(before, after).map(changeForBypass),
    changesInPreApprovals(before, after),
    changesInHooks(before, after),
    changesInSettings(before, after),
  ];
  // If both versions have automatic layout, the author has placed nothing, so no step counts as moved.
  const hasManualLayout = !before.autoLayout || !after.autoLayout;
  let moved = 0;
  const flowIds = new Set([after, before].flatMap(allFlows).map(({ flowId }) => flowId));
  for (const flowId of flowIds) {
    lists.push(changesInSubFlow(before, after, flowId));
    const flow = findFlow(after, flowId);
    // A removed sub-flow is one change, so its steps are not listed.
    if (!flow) continue;
    const oldFlow = findFlow(before, flowId) ?? EMPTY_FLOW;
    lists.push(changesInSteps(oldFlow, flow, flowId));
    if (hasManualLayout) moved += countMovedSteps(placed(oldFlow), placed(flow));
  }
  return { changes: sensitiveFirst(lists.flat()), moved };
}

/** What to compare a new workflow with. */
export const emptyVersionOf = ({ schemaVersion, id, name, version }: Workflow): Workflow => ({
  schemaVersion,
  id,
  name,
  version,
  ...EMPTY_FLOW,
});
