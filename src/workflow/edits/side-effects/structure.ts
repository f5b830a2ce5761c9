import type { Connection, Flow, Workflow } from '../../document.ts';
import { callersBySubFlow, groupOf, isDisabled, phaseOf } from '../../flows.ts';
import type { McpHook } from '../../hooks.ts';
import type { Port } from '../../kinds/kind.ts';
import { actionOf, commandOf, isFailure, isStep, portsOf, titleOf, type WorkflowNode } from '../../node.ts';
import { groupBy } from '../../values.ts';
import {
  type ChangedNode,
  changedNodesOf,
  type EditComparison,
  type FlowPair,
  findNode,
  harmful,
  harmless,
  idsOf,
  namesOf,
  type Outcome,
  quoted,
  type SideEffect,
  sideEffect,
} from './comparison.ts';

const theHook = ({ required, name }: McpHook): string => `The ${required ? 'required ' : ''}hook ${quoted(name)}`;

const groupsInUse = ({ nodes }: Flow): Set<string | undefined> =>
  new Set(nodes.filter(isStep).map(({ parentId }) => parentId));

/** The steps that joined or left a group. */
const regroupedSteps = (pair: FlowPair): ChangedNode[] =>
  changedNodesOf(pair).filter(({ earlier, node }) => earlier.parentId !== node.parentId && isStep(node));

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
  const regrouped = regroupedSteps({ was: before, now: after }).map(({ node }) => node);
  const joined = groupBy(regrouped, ({ parentId }) => parentId);
  const left = groupBy(regrouped, ({ id }) => findNode(before, id)?.parentId);
  const hadMembers = groupsInUse(before);
  const hasMembers = groupsInUse(after);

  /** Says how the members of a group have changed, as that affects a hook on it. */
  function changesToGroup(id: string): Outcome[] {
    const addedMembers = joined.get(id);
    const removedMembers = left.get(id);
    const changes: Outcome[] = [];
    if (addedMembers) changes.push(harmless(`now covers ${namesOf(addedMembers)}`));
    if (removedMembers) changes.push(harmful(`no longer covers ${namesOf(removedMembers)}`));
    else if (hadMembers.has(id) && !hasMembers.has(id)) changes.push(harmful('is left on an empty group'));
    return changes;
  }

  for (const hook of before.mcpHooks ?? []) {
    const step = findNode(before, hook.when.nodeId);
    if (!step) continue;
    const later = newHooks.get(hook.id);
    const laterStep = findNode(after, later?.when.nodeId);
    const report = (outcome: Outcome): SideEffect => sideEffect(theHook(hook), outcome, [hook.id]);
    if (!findNode(after, step.id)) {
      if (laterStep) yield report(harmless(`is now on ${quoted(laterStep.name)}`));
      else yield report(harmful(`was removed with ${quoted(step.name)}`));
    } else if (laterStep?.id === step.id) {
      yield* changesToGroup(step.id).map(report);
    }
  }
}

function* hooksAddedWithSteps({ before, after }: EditComparison): Iterable<SideEffect> {
  const oldHookIds = new Set(idsOf(before.mcpHooks ?? []));
  for (const hook of after.mcpHooks ?? []) {
    const step = findNode(after, hook.when.nodeId);
    if (!step) continue;
    const areBothNew = !oldHookIds.has(hook.id) && !findNode(before, step.id);
    if (areBothNew) yield sideEffect(theHook(hook), harmless(`was added with ${quoted(step.name)}`), [hook.id]);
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

  const keepsEnds = (wire: Connection): boolean => Boolean(findNode(now, wire.from) && findNode(now, wire.to));
  const hasLostPort = (wire: Connection): boolean =>
    Boolean(keepsEnds(wire) && portOf(was, wire) && !portOf(now, wire));
  const report = (wire: Connection, subject: string, outcome: string): SideEffect => ({
    message: `${subject} ${describeEnds(was, wire)} ${outcome}.`,
    ids: [wire.id],
  });

  function removedWithPort(wire: Connection): SideEffect | undefined {
    const isStillLinked = currentWires.has(wire.id) || linkedPairs.has(`${wire.from} ${wire.to}`);
    if (isStillLinked || !hasLostPort(wire)) return undefined;
    const label = portOf(was, wire)?.label;
    const outcome = label ? `was removed with its port ${quoted(label)}` : 'was removed with its port';
    // Whoever removes a branch expects its wire to go. A limit on the wire is reported separately.
    return { ...report(wire, 'The wire', outcome), isHarmless: true };
  }

  function removedWithSource(wire: Connection): SideEffect | undefined {
    if (stepExists(wire.from) || !stepExists(wire.to)) return undefined;
    const port = portOf(was, wire);
    if (port && isFailure(port)) return report(wire, 'The failure path', 'was removed');
    if (!wire.whenExhausted || targetsAtLimit.has(wire.to)) return undefined;
    return report(wire, 'The exit for when the limit is reached', 'was removed');
  }

  function changedLimit(wire: Connection): SideEffect | undefined {
    const { maxIterations } = wire;
    // If the wire's steps and port remain, the user changed its limit on purpose.
    if (maxIterations === undefined || (keepsEnds(wire) && !hasLostPort(wire))) return undefined;
    const limit = `The limit of ${maxIterations} on the wire`;
    if (currentWires.get(wire.id)?.maxIterations !== maxIterations) return report(wire, limit, 'was removed');
    const wasCopiedToNewWire = addedLimits.has(maxIterations);
    if (!wasCopiedToNewWire) return undefined;
    return report(wire, limit, 'is now on several wires, each counted separately');
  }

  for (const wire of was.connections) {
    if (currentWires.get(wire.id) === wire) continue;
    const effects = [removedWithPort(wire), removedWithSource(wire), changedLimit(wire)];
    yield* effects.filter((effect) => effect !== undefined);
  }
}

/** Reports the sub-flows that have lost their last caller, or that more steps now share. */
export function* changedSubFlows({ before, after }: EditComparison): Iterable<SideEffect> {
  if (!before.subAgentFlows?.length) return;
  const oldCallers = callersBySubFlow(before);
  const newCallers = callersBySubFlow(after);
  const remaining = new Set(idsOf(after.subAgentFlows ?? []));
  for (const { id, name } of before.subAgentFlows) {
    const callers = newCallers.get(id) ?? [];
    const oldCount = oldCallers.get(id)?.length ?? 0;
    const report = (outcome: Outcome): SideEffect => sideEffect(`The sub-flow ${quoted(name)}`, outcome, [id]);
    if (callers.length === 0 && oldCount > 0) {
      if (remaining.has(id)) yield report(harmless('is kept, but no step runs it now'));
      else yield report(harmful('was removed with the step that ran it'));
    } else if (callers.length > 1 && callers.length > oldCount) {
      yield report(harmless(`is shared by ${namesOf(callers)}, so a change to it affects all of them`));
    }
  }
}

/** A step that changes its kind keeps its text, but not what only the earlier kind could do. */
export function* changedKinds({ flows }: EditComparison): Iterable<SideEffect> {
  for (const { earlier, node } of flows.flatMap(changedNodesOf)) {
    if (earlier.type === node.type) continue;
    const report = (words: string): SideEffect => ({ message: `${quoted(node.name)} ${words}.`, ids: [node.id] });
    const server = actionOf(earlier)?.serverId;
    if (commandOf(earlier)?.required) yield report('is no longer a required command');
    if (server) yield report(`no longer calls the server ${quoted(server)}`);
    if (earlier.onlyIf && !node.onlyIf) yield report('now always runs');
    if (earlier.outputs && !node.outputs) yield report('no longer has result fields');
  }
}

/** Reports changes to the phase and the disabled state that members inherit from their group. */
export function* changedInheritance({ after, flows }: EditComparison): Iterable<SideEffect> {
  const checkedPhases = new Set(after.requiredChecks?.map(({ phase }) => phase));
  for (const pair of flows) {
    const changes = regroupedSteps(pair).flatMap(({ earlier, node }) =>
      inheritedChanges(pair, earlier, node, checkedPhases).map((outcome) => ({ node, ...outcome })),
    );
    for (const [words, group] of groupBy(changes, (change) => change.words)) {
      const nodes = group.map(({ node }) => node);
      yield {
        message: `${namesOf(nodes)} ${nodes.length > 1 ? 'are' : 'is'} ${words}.`,
        ids: idsOf(nodes),
        isHarmless: group.every(({ isHarmless }) => isHarmless),
      };
    }
  }
}

/** Leaving a phase is harmful only if that phase has a required check. */
function inheritedChanges(
  { was, now }: FlowPair,
  earlier: WorkflowNode,
  node: WorkflowNode,
  checkedPhases: ReadonlySet<string>,
): Outcome[] {
  const [oldPhase, phase] = [phaseOf(was, earlier), phaseOf(now, node)];
  const isHarmless = !oldPhase || !checkedPhases.has(oldPhase);
  const changes: Outcome[] = [];
  if (phase && phase !== oldPhase) changes.push({ words: `now in the phase ${quoted(phase)}`, isHarmless });
  if (!phase && oldPhase) changes.push({ words: `no longer in the phase ${quoted(oldPhase)}`, isHarmless });
  if (isDisabled(was, earlier) === isDisabled(now, node)) return changes;
  if (isDisabled(now, node)) changes.push(harmful(`now disabled, with ${quoted(groupOf(now, node)?.name)}`));
  else changes.push(harmless('no longer disabled'));
  return changes;
}
