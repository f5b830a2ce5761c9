import type { Flow, Workflow } from '../../document.ts';
import { callersBySubFlow, groupOf, isDisabled, phaseOf } from '../../flows.ts';
import type { McpHook } from '../../hooks.ts';
import { actionOf, commandOf, isStep, titleOf } from '../../node.ts';
import { groupBy, idsOf } from '../../values.ts';
import {
  type ChangedNode,
  type Consequence,
  changedNodesOf,
  type EditComparison,
  type FlowPair,
  findNode,
  harmful,
  harmless,
  namesOf,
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

/** Returns a function that says how the members of a group have changed, as that affects a hook on the group. */
function memberChangeFinder({ before, after }: EditComparison): (groupId: string) => Consequence[] {
  const regrouped = regroupedSteps({ was: before, now: after }).map(({ node }) => node);
  const byNewGroup = groupBy(regrouped, ({ parentId }) => parentId);
  const byOldGroup = groupBy(regrouped, ({ id }) => findNode(before, id)?.parentId);
  const hadMembers = groupsInUse(before);
  const hasMembers = groupsInUse(after);
  return (groupId) => {
    const movedIn = byNewGroup.get(groupId);
    const movedOut = byOldGroup.get(groupId);
    // A deleted step is not among the regrouped ones, so a group can become empty with no `movedOut`.
    const becameEmpty = hadMembers.has(groupId) && !hasMembers.has(groupId);
    const changes: Consequence[] = [];
    if (movedIn) changes.push(harmless(`now covers ${namesOf(movedIn)}`));
    if (movedOut) changes.push(harmful(`no longer covers ${namesOf(movedOut)}`));
    else if (becameEmpty) changes.push(harmful('is left on an empty group'));
    return changes;
  };
}

/** Reports the hooks whose step or group was removed, and those whose group has other members now. */
function* changesToOldHooks(comparison: EditComparison): Iterable<SideEffect> {
  const { before, after } = comparison;
  const nodeIdsByHook = new Map(after.mcpHooks?.map(({ id, when }) => [id, when.nodeId]));
  const memberChangesOf = memberChangeFinder(comparison);
  for (const hook of before.mcpHooks ?? []) {
    const oldNode = findNode(before, hook.when.nodeId);
    if (!oldNode) continue;
    const newNode = findNode(after, nodeIdsByHook.get(hook.id));
    const isOldNodeRemoved = !findNode(after, oldNode.id);
    const report = (outcome: Consequence): SideEffect => sideEffect(theHook(hook), outcome, [hook.id]);
    if (isOldNodeRemoved && newNode) yield report(harmless(`is now on ${quoted(newNode.name)}`));
    else if (isOldNodeRemoved) yield report(harmful(`was removed with ${quoted(oldNode.name)}`));
    else if (newNode?.id === oldNode.id) yield* memberChangesOf(oldNode.id).map(report);
  }
}

function* hooksAddedWithSteps({ before, after }: EditComparison): Iterable<SideEffect> {
  const oldHookIds = new Set(idsOf(before.mcpHooks));
  for (const hook of after.mcpHooks ?? []) {
    const step = findNode(after, hook.when.nodeId);
    if (!step) continue;
    const areBothNew = !oldHookIds.has(hook.id) && !findNode(before, step.id);
    if (areBothNew) yield sideEffect(theHook(hook), harmless(`was added with ${quoted(step.name)}`), [hook.id]);
  }
}

/** Pasted steps are placed outside their group. This returns a warning for each hook that then misses them. */
export function groupHookWarnings(workflow: Workflow, copiedIds: ReadonlySet<string>): string[] {
  const copiedSteps = workflow.nodes.filter((node) => copiedIds.has(node.id) && isStep(node));
  const groupsOfCopiedSteps = new Set(copiedSteps.map(({ parentId }) => parentId));
  return (workflow.mcpHooks ?? []).flatMap((hook) => {
    const group = findNode(workflow, hook.when.nodeId);
    const isLeftBehind = group && groupsOfCopiedSteps.has(group.id) && !copiedIds.has(group.id);
    if (!isLeftBehind) return [];
    return `${theHook(hook)} stays on the group ${quoted(titleOf(group))}, and does not cover the steps that were added outside it.`;
  });
}

/** Reports the sub-flows that have lost their last caller, or that more steps now share. */
export function* changedSubFlows({ before, after }: EditComparison): Iterable<SideEffect> {
  if (!before.subAgentFlows?.length) return;
  const oldCallers = callersBySubFlow(before);
  const newCallers = callersBySubFlow(after);
  const remaining = new Set(idsOf(after.subAgentFlows));
  for (const { id, name } of before.subAgentFlows) {
    const callers = newCallers.get(id) ?? [];
    const oldCount = oldCallers.get(id)?.length ?? 0;
    const report = (outcome: Consequence): SideEffect => sideEffect(`The sub-flow ${quoted(name)}`, outcome, [id]);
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
    // A change of kind never carries over a command or a server, so only the earlier step is read for those.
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
    const changes = regroupedSteps(pair).flatMap((step) => {
      const outcomes = [phaseChangeOf(pair, step, checkedPhases), disabledChangeOf(pair, step)];
      return outcomes.filter((outcome) => outcome !== undefined).map((outcome) => ({ node: step.node, ...outcome }));
    });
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
function phaseChangeOf(
  { was, now }: FlowPair,
  { earlier, node }: ChangedNode,
  checkedPhases: ReadonlySet<string>,
): Consequence | undefined {
  const oldPhase = phaseOf(was, earlier);
  const newPhase = phaseOf(now, node);
  if (newPhase === oldPhase) return undefined;
  const isHarmless = !oldPhase || !checkedPhases.has(oldPhase);
  if (newPhase) return { words: `now in the phase ${quoted(newPhase)}`, isHarmless };
  if (oldPhase) return { words: `no longer in the phase ${quoted(oldPhase)}`, isHarmless };
  return undefined;
}

function disabledChangeOf({ was, now }: FlowPair, { earlier, node }: ChangedNode): Consequence | undefined {
  const isDisabledNow = isDisabled(now, node);
  if (isDisabledNow === isDisabled(was, earlier)) return undefined;
  if (isDisabledNow) return harmful(`now disabled, with ${quoted(groupOf(now, node)?.name)}`);
  return harmless('no longer disabled');
}
