import type { Connection, Flow, Workflow } from '../../document.ts';
import { callersBySubFlow, groupOf, isDisabled, phaseOf } from '../../flows.ts';
import type { McpHook } from '../../hooks.ts';
import type { Port } from '../../kinds/kind.ts';
import { actionOf, commandOf, isFailure, isStep, portsOf, titleOf, type WorkflowNode } from '../../node.ts';
import { groupBy } from '../../values.ts';
import { type EditComparison, findNode, idsOf, namesOf, quoted, type SideEffect } from './comparison.ts';

const theHook = ({ required, name }: McpHook): string => `The ${required ? 'required ' : ''}hook ${quoted(name)}`;

const groupsInUse = ({ nodes }: Flow): Set<string | undefined> =>
  new Set(nodes.filter(isStep).map(({ parentId }) => parentId));

/** Reports the hooks that an edit to the steps moved, removed or added, or that now cover other steps. */
export function* changedHooks(comparison: EditComparison): Iterable<SideEffect> {
  const { before, after } = comparison;
  const hasHooks = before.mcpHooks?.length || after.mcpHooks?.length;
  if (before.nodes === after.nodes || !hasHooks) return;
  yield* changesToOldHooks(comparison);
  yield* hooksAddedWithSteps(comparison);
}

function* changesToOldHooks({ before, after }: EditComparison): Iterable<SideEffect> {
  const newHooks = new Map(after.mcpHooks?.map((hook) => [hook.id, hook]));
  const regrouped = after.nodes.filter((node) => {
    const earlier = findNode(before, node.id);
    return earlier && earlier.parentId !== node.parentId && isStep(node);
  });
  const joined = groupBy(regrouped, ({ parentId }) => parentId);
  const left = groupBy(regrouped, ({ id }) => findNode(before, id)?.parentId);
  const hadMembers = groupsInUse(before);
  const hasMembers = groupsInUse(after);

  for (const hook of before.mcpHooks ?? []) {
    const step = findNode(before, hook.when.nodeId);
    if (!step) continue;
    const later = newHooks.get(hook.id);
    const laterStep = findNode(after, later?.when.nodeId);
    const report = (words: string): SideEffect => ({ message: `${theHook(hook)} ${words}.`, ids: [hook.id] });
    if (!findNode(after, step.id)) {
      yield report(laterStep ? `is now on ${quoted(laterStep.name)}` : `was removed with ${quoted(step.name)}`);
    } else if (laterStep?.id === step.id) {
      // These apply to a hook on a group.
      const addedMembers = joined.get(step.id);
      const removedMembers = left.get(step.id);
      if (addedMembers) yield report(`now covers ${namesOf(addedMembers)}`);
      if (removedMembers) yield report(`no longer covers ${namesOf(removedMembers)}`);
      else if (hadMembers.has(step.id) && !hasMembers.has(step.id)) yield report('is left on an empty group');
    }
  }
}

function* hooksAddedWithSteps({ before, after }: EditComparison): Iterable<SideEffect> {
  const oldHookIds = new Set(idsOf(before.mcpHooks ?? []));
  for (const hook of after.mcpHooks ?? []) {
    const step = findNode(after, hook.when.nodeId);
    if (step && !oldHookIds.has(hook.id) && !findNode(before, step.id))
      yield { message: `${theHook(hook)} was added with ${quoted(step.name)}.`, ids: [hook.id] };
  }
}

/** Pasted steps are placed outside their group. This names each hook that then no longer covers them. */
export function groupHooksLeftBy(workflow: Workflow, nodeIds: ReadonlySet<string>): string[] {
  const leaving = workflow.nodes.filter((node) => nodeIds.has(node.id) && isStep(node));
  const byGroup = groupBy(leaving, ({ parentId }) => parentId);
  return (workflow.mcpHooks ?? []).flatMap((hook) => {
    const group = findNode(workflow, hook.when.nodeId);
    if (!group || nodeIds.has(group.id) || !byGroup.has(group.id)) return [];
    return `${theHook(hook)} stays on the group ${quoted(titleOf(group))}, and does not cover the steps that were added outside it.`;
  });
}

const describeEnds = (flow: Flow, { from, to }: Connection): string =>
  `from ${quoted(findNode(flow, from)?.name)} to ${quoted(findNode(flow, to)?.name)}`;

function portOf(flow: Flow, { from, fromPort }: Connection): Port | undefined {
  const node = findNode(flow, from);
  return node && portsOf(node).find(({ id }) => id === fromPort);
}

export function* changedWires({ before, after, flows }: EditComparison): Iterable<SideEffect> {
  // These are the sub-flows that the edit made from steps of the edited flow.
  const extracted = flows.filter(({ was, now }) => was === before && now !== after).map(({ now }) => now);
  for (const { was, now } of flows) {
    if (was.connections === now.connections || extracted.includes(now)) continue;
    yield* changedWiresOfFlow(was, now, now === after ? extracted : []);
  }
}

/** Reports the wires, failure paths and limits that a flow lost. Whatever moved into `extracted` is not lost. */
function* changedWiresOfFlow(was: Flow, now: Flow, extracted: Flow[]): Iterable<SideEffect> {
  const currentFlows = [now, ...extracted];
  const stepExists = (id: string): boolean => currentFlows.some((flow) => findNode(flow, id));
  const currentWires = new Map(currentFlows.flatMap(({ connections }) => connections).map((wire) => [wire.id, wire]));
  const oldIds = new Set(idsOf(was.connections));
  const addedWires = now.connections.filter(({ id }) => !oldIds.has(id));
  const addedLimits = new Set(addedWires.map(({ maxIterations }) => maxIterations));
  const ordinaryWires = now.connections.filter(({ whenExhausted }) => !whenExhausted);
  const linkedPairs = new Set(ordinaryWires.map(({ from, to }) => `${from} ${to}`));
  const targetsAtLimit = new Set(now.connections.filter(({ whenExhausted }) => whenExhausted).map(({ to }) => to));

  for (const wire of was.connections) {
    const current = currentWires.get(wire.id);
    if (current === wire) continue;
    const report = (subject: string, outcome: string): SideEffect => ({
      message: `${subject} ${describeEnds(was, wire)} ${outcome}.`,
      ids: [wire.id],
    });

    const port = portOf(was, wire);
    const keepsEnds = findNode(now, wire.from) && findNode(now, wire.to);
    const lostPort = keepsEnds && port && !portOf(now, wire);
    if (lostPort && !current && !linkedPairs.has(`${wire.from} ${wire.to}`)) {
      const label = port.label ? ` ${quoted(port.label)}` : '';
      yield report('The wire', `was removed with its port${label}`);
    }

    const lostSource = !stepExists(wire.from) && stepExists(wire.to);
    if (lostSource && port && isFailure(port)) {
      yield report('The failure path', 'was removed');
    } else if (lostSource && wire.whenExhausted && !targetsAtLimit.has(wire.to)) {
      yield report('The exit for when the limit is reached', 'was removed');
    }

    // If the wire's steps and port remain, the user changed its limit on purpose.
    if (wire.maxIterations === undefined || (keepsEnds && !lostPort)) continue;
    const limit = `The limit of ${wire.maxIterations} on the wire`;
    if (current?.maxIterations !== wire.maxIterations) {
      yield report(limit, 'was removed');
    } else if (addedLimits.has(wire.maxIterations)) {
      yield report(limit, 'is now on several wires, each counted separately');
    }
  }
}

export function* changedSubFlows({ before, after }: EditComparison): Iterable<SideEffect> {
  if (!before.subAgentFlows?.length) return;
  const [was, now] = [callersBySubFlow(before), callersBySubFlow(after)];
  const remaining = new Set(idsOf(after.subAgentFlows ?? []));
  for (const { id, name } of before.subAgentFlows) {
    const callers = now.get(id) ?? [];
    const report = (words: string): SideEffect => ({ message: `The sub-flow ${quoted(name)} ${words}.`, ids: [id] });
    if (callers.length === 0 && was.has(id)) {
      yield report(remaining.has(id) ? 'is kept, but no step runs it now' : 'was removed with the step that ran it');
    } else if (callers.length > Math.max(1, was.get(id)?.length ?? 0)) {
      yield report(`is shared by ${namesOf(callers)}, so a change to it affects all of them`);
    }
  }
}

/** A step that changes its kind keeps its text, but not what only the earlier kind could do. */
export function* changedKinds({ flows }: EditComparison): Iterable<SideEffect> {
  for (const { was, now } of flows) {
    for (const node of now.nodes) {
      const earlier = findNode(was, node.id);
      if (!earlier || earlier.type === node.type) continue;
      const report = (words: string): SideEffect => ({ message: `${quoted(node.name)} ${words}.`, ids: [node.id] });
      const server = actionOf(earlier)?.serverId;
      if (commandOf(earlier)?.required) yield report('is no longer a required command');
      if (server) yield report(`no longer calls the server ${quoted(server)}`);
      if (earlier.outputs && !node.outputs) yield report('no longer has result fields');
    }
  }
}

/** Reports changes to the phase and the disabled state that members inherit from their group. */
export function* changedInheritance({ flows }: EditComparison): Iterable<SideEffect> {
  for (const { was, now } of flows) {
    if (was.nodes === now.nodes) continue;
    const changes = now.nodes.flatMap((node) => {
      const earlier = findNode(was, node.id);
      if (!earlier || earlier.parentId === node.parentId || !isStep(node)) return [];
      return inheritedChanges(was, earlier, now, node).map((words) => ({ node, words }));
    });
    for (const [words, group] of groupBy(changes, (change) => change.words)) {
      const nodes = group.map(({ node }) => node);
      yield { message: `${namesOf(nodes)} ${nodes.length > 1 ? 'are' : 'is'} ${words}.`, ids: idsOf(nodes) };
    }
  }
}

function inheritedChanges(was: Flow, earlier: WorkflowNode, now: Flow, node: WorkflowNode): string[] {
  const [oldPhase, phase] = [phaseOf(was, earlier), phaseOf(now, node)];
  const changes: string[] = [];
  if (phase && phase !== oldPhase) changes.push(`now in the phase ${quoted(phase)}`);
  if (!phase && oldPhase) changes.push(`no longer in the phase ${quoted(oldPhase)}`);
  if (isDisabled(was, earlier) !== isDisabled(now, node))
    changes.push(
      isDisabled(now, node) ? `now disabled, with ${quoted(groupOf(now, node)?.name)}` : 'no longer disabled',
    );
  return changes;
}
