import type { Flow, FlowId, SubFlow, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { findFlow, flowOf, groupOf, nodesById } from '../flows.ts';
import { boundsOfNodes, type Point, positionOf } from '../geometry.ts';
import { type McpHook, mapHookText, textsOfHook } from '../hooks.ts';
import { nameClaimer, newId } from '../names.ts';
import { isStart, mapNodeText, subFlowIdOf, textsOf, titleOf, type WorkflowNode } from '../node.ts';
import { freeSpot } from '../placement.ts';
import { isForeign, type References, referencesIn } from '../references.ts';
import { canonicalJson, type MapText, mapKeeping } from '../values.ts';
import { findVariables, replaceVariables, stepPath, withPath } from '../variables.ts';
import { placedIn } from './arrange.ts';
import { insertWires } from './file-order.ts';
import { addSubFlow, editFlow } from './flow.ts';
import { movedTo } from './hooks.ts';
import { addNodes, outOfGroup } from './nodes.ts';

/** A copied part of a flow, with everything that it needs to work in another workflow. */
export interface Fragment extends Flow, Pick<Workflow, 'subAgentFlows' | 'mcpHooks' | 'inputs' | 'attachments'> {
  origin?: Origin;
}

/** Where a fragment was copied from. */
interface Origin {
  /**
   * Whether it is pasted into the workflow that it came from. Code that moves it to another one sets this to false.
   */
  isSameWorkflow: boolean;
  flowId: FlowId;
  /** The steps that it refers to and that were not copied. */
  steps: WorkflowNode[];
}

/** The ids, and the members of any groups among them. */
export function withMembers(flow: Flow, nodeIds: ReadonlySet<string>): Set<string> {
  const included = flow.nodes.filter(({ id, parentId }) => nodeIds.has(id) || (parentId && nodeIds.has(parentId)));
  return new Set(included.map(({ id }) => id));
}

/** The sub-flows that these steps run, directly or through another. */
function subFlowsRunBy(workflow: Workflow, nodes: WorkflowNode[]): SubFlow[] {
  const byId = new Map(workflow.subAgentFlows?.map((flow): [string | undefined, SubFlow] => [flow.id, flow]));
  const runBy = (callers: WorkflowNode[]): SubFlow[] => callers.flatMap((node) => byId.get(subFlowIdOf(node)) ?? []);
  const found = new Set(runBy(nodes));
  // The loop also visits the sub-flows that it adds.
  for (const flow of found) {
    for (const inner of runBy(flow.nodes)) found.add(inner);
  }
  return [...found];
}

/** The paths that variables in these nodes and hooks refer to, without their fields, such as `steps.plan`. */
function pathsUsedBy(nodes: WorkflowNode[], hooks: McpHook[]): Set<string> {
  const texts = [...nodes.flatMap((node) => textsOf(node)), ...hooks.flatMap(textsOfHook)];
  return new Set(texts.flatMap(findVariables).map(({ scope, name }) => `${scope}.${name}`));
}

/**
 * Copies these nodes and the members of any groups among them, with the wires between them, their hooks, and the
 * sub-flows, inputs and files that they use.
 */
export function copyFragment(workflow: Workflow, nodeIds: ReadonlySet<string>, flowId?: FlowId): Fragment {
  const flow = flowOf(workflow, flowId);
  const ids = withMembers(flow, nodeIds);
  const isCopied = (id: string | undefined): boolean => id !== undefined && ids.has(id);
  const nodes = flow.nodes
    .filter(({ id }) => isCopied(id))
    .map((node) => (isCopied(node.parentId) ? node : outOfGroup(flow, node)));
  const subAgentFlows = subFlowsRunBy(workflow, nodes);
  // Only steps of the main flow have hooks. A step in a sub-flow may have the same id as one of those.
  const hooksOfFlow = flowId === undefined ? workflow.mcpHooks : undefined;
  const mcpHooks = hooksOfFlow?.filter(({ when }) => isCopied(when.nodeId)) ?? [];
  const subFlowNodes = subAgentFlows.flatMap((sub) => sub.nodes);
  const used = pathsUsedBy([...nodes, ...subFlowNodes], mcpHooks);
  const usedButNotCopied = flow.nodes.filter(({ id, name }) => !isCopied(id) && used.has(`steps.${name}`));
  return {
    nodes,
    connections: flow.connections.filter(({ from, to }) => ids.has(from) && ids.has(to)),
    subAgentFlows,
    mcpHooks,
    inputs: workflow.inputs?.filter(({ name }) => used.has(`inputs.${name}`)),
    attachments: workflow.attachments?.filter(({ name }) => used.has(`files.${name}`)),
    origin: { isSameWorkflow: true, flowId, steps: usedButNotCopied },
  };
}

/** New names by old path, such as `steps.plan`. */
type NewNames = Map<string, string>;

/** A node to paste, with the id and the name that its copy gets. */
interface Copy {
  source: WorkflowNode;
  id: string;
  name: string;
}

/** The id of each copy, by the id of its original. */
type NewIds = Map<string | undefined, string>;

/** What the variables of a fragment, or of one of its sub-flows, referred to where it was copied from. */
function referencesWhenCopied(workflow: Workflow, fragment: Fragment, subFlow?: Flow): References {
  const { inputs, attachments, nodes, origin } = fragment;
  const stepsUsedButNotCopied = origin?.steps ?? [];
  const withOldNames = { ...workflow, inputs, attachments, nodes: [...nodes, ...stepsUsedButNotCopied] };
  return referencesIn(withOldNames, subFlow ?? withOldNames);
}

/** Returns a function that applies `renames` to the variables in a text of the fragment's flow, or of `subFlow`. */
function variableRenamer(workflow: Workflow, fragment: Fragment, renames: NewNames, subFlow?: Flow): MapText {
  const references = referencesWhenCopied(workflow, fragment, subFlow);
  const ownStepsOfSubFlow = new Set(subFlow?.nodes.map(({ name }) => stepPath(name)));
  return (text) =>
    replaceVariables(text, (variable) => {
      const { scope, name, path, raw } = variable;
      const oldPath = `${scope}.${name}`;
      const newName = renames.get(oldPath) ?? name;
      if (newName === name) return raw;
      // A sub-flow's own steps keep their names when it is pasted.
      if (ownStepsOfSubFlow.has(oldPath)) return raw;
      // A `${{…}}` that referred to nothing where it was copied belongs to another tool, such as GitHub Actions.
      if (isForeign(variable, references)) return raw;
      const fieldPart = path.slice(oldPath.length);
      return withPath(variable, `${scope}.${newName}${fieldPart}`);
    });
}

/** An id is kept if it is free, so that a step that was cut comes back as the same step. */
function idClaimer(taken: readonly { id: string }[] = []): (id: string, prefix: string) => string {
  const used = new Set(taken.map(({ id }) => id));
  return (id, prefix) => (used.has(id) ? newId(prefix) : id);
}

/**
 * Adds the inputs or files that are missing. One whose name is taken is added under a new name, unless it
 * `matches`.
 */
function withImported<Item extends { name: string }>(
  present: Item[],
  wanted: Item[],
  matches: (a: Item, b: Item) => boolean,
  rename: (from: string, to: string) => void,
): Item[] {
  const claim = nameClaimer(present.map(({ name }) => name));
  const missing = wanted.filter((item) => !present.some((other) => other.name === item.name && matches(item, other)));
  const imported = missing.map((item) => {
    const name = claim(item.name);
    rename(item.name, name);
    return { ...item, name };
  });
  return [...present, ...imported];
}

/** Adds the inputs and files that the fragment uses. Also returns the names that they get. */
function importInputsAndFiles(
  workflow: Workflow,
  { inputs, attachments, origin }: Fragment,
): { result: Workflow; renames: NewNames } {
  const renames: NewNames = new Map();
  // Within one workflow, the same name means the same input or file, even if it was edited after the copy.
  const matches = (a: object, b: object): boolean => origin?.isSameWorkflow || canonicalJson(a) === canonicalJson(b);
  const renameIn = (scope: string) => (from: string, to: string) => renames.set(`${scope}.${from}`, to);
  const result = { ...workflow };
  if (inputs?.length) result.inputs = withImported(workflow.inputs ?? [], inputs, matches, renameIn('inputs'));
  if (attachments?.length) {
    result.attachments = withImported(workflow.attachments ?? [], attachments, matches, renameIn('files'));
  }
  return { result, renames };
}

/**
 * Chooses names for the steps that the fragment refers to but that were not copied. A step that is in the target flow
 * gets the name that it has there. A step that is missing there, and whose name another step has, gets an unused name,
 * so that the reference does not read that other step's result.
 */
function renamesOfUncopiedSteps(flow: Flow, flowId: FlowId, { origin }: Fragment, copies: Copy[]): NewNames {
  const isSameFlow = origin?.isSameWorkflow && origin.flowId === flowId;
  const nodes = nodesById(flow);
  const namesInUse = [...flow.nodes, ...copies].map(({ name }) => name);
  const taken = new Set(namesInUse);
  const claim = nameClaimer(namesInUse);
  const renames: NewNames = new Map();
  for (const { id, name, data } of origin?.steps ?? []) {
    const inTarget = nodes.get(id);
    // Ids are unique only within a flow. In another flow, the step must also have the same content.
    const isSameStep = inTarget && (isSameFlow || canonicalJson(inTarget.data) === canonicalJson(data));
    if (isSameStep) renames.set(`steps.${name}`, inTarget.name);
    else if (taken.has(name)) renames.set(`steps.${name}`, claim(`${name}-not-copied`));
  }
  return renames;
}

/**
 * A copied step gets a copy of its sub-flow. A step that was cut reuses the original, if that still exists.
 * Also returns the id of each copy, by the id of its original.
 */
function importSubFlows(
  workflow: Workflow,
  fragment: Fragment,
  renames: NewNames,
): { result: Workflow; flowIds: NewIds } {
  const { subAgentFlows = [], nodes, origin } = fragment;
  const sourceFlow = origin?.isSameWorkflow ? findFlow(workflow, origin.flowId) : undefined;
  // The steps were cut, and not copied, if none of them is still in the flow that they came from.
  const wasCut = sourceFlow !== undefined && !nodes.some(({ id }) => nodesById(sourceFlow).has(id));
  const toCopy = wasCut ? subAgentFlows.filter(({ id }) => !findFlow(workflow, id)) : subAgentFlows;
  const claimId = idClaimer(workflow.subAgentFlows);
  const flowIds: NewIds = new Map(toCopy.map(({ id }) => [id, claimId(id, 'flow')]));
  let result = workflow;
  for (const { id, name, ...flow } of toCopy) {
    const renameVariables = variableRenamer(workflow, fragment, renames, flow);
    const copies = mapKeeping(flow.nodes, (node) => withNewReferences(node, renameVariables, flowIds));
    result = addSubFlow(result, flowIds.get(id) ?? id, name, { ...flow, nodes: copies });
  }
  return { result, flowIds };
}

/** Points a copied step at the copies of its variables and of its sub-flow. */
function withNewReferences(node: WorkflowNode, renameVariables: MapText, flowIds: NewIds): WorkflowNode {
  const renamed = mapNodeText(node, renameVariables, { includeUnused: true });
  const subAgentFlowId = flowIds.get(subFlowIdOf(node));
  return subAgentFlowId ? ({ ...renamed, data: { ...renamed.data, subAgentFlowId } } as WorkflowNode) : renamed;
}

/** Adds the fragment's wires between the copies. A wire from a Start that was not pasted is left out. */
function importWires(workflow: Workflow, fragment: Fragment, nodeIds: NewIds, flowId: FlowId): Workflow {
  const wires = fragment.connections.flatMap((wire) => {
    const from = nodeIds.get(wire.from);
    const to = nodeIds.get(wire.to);
    return from && to ? [{ ...wire, id: newId('wire'), from, to }] : [];
  });
  return editFlow(workflow, flowId, ({ connections }) => ({ connections: insertWires(connections, wires) }));
}

/** Adds the fragment's hooks to the copies of their steps. A hook on a Start that was not pasted is left out. */
function importHooks(workflow: Workflow, fragment: Fragment, nodeIds: NewIds, renameVariables: MapText): Workflow {
  const { mcpHooks: present = [] } = workflow;
  const claimId = idClaimer(present);
  const added: McpHook[] = [];
  for (const hook of fragment.mcpHooks ?? []) {
    const nodeId = nodeIds.get(hook.when.nodeId);
    if (!nodeId) continue;
    const renamed = mapHookText(hook, renameVariables, { includeUnused: true });
    added.push({ ...movedTo(renamed, nodeId), id: claimId(hook.id, 'hook') });
  }
  return added.length > 0 ? { ...workflow, mcpHooks: [...present, ...added] } : workflow;
}

/** Returns the reason why the fragment's hooks keep it out of a sub-flow, or undefined if it has none. */
export function hookRefusal({ nodes, mcpHooks = [] }: Fragment): string | undefined {
  const [firstHook] = mcpHooks;
  const node = nodes.find(({ id }) => id === firstHook?.when.nodeId);
  return node && `"${titleOf(node)}" has a hook, and hooks do not fire inside a sub-flow. Move the hook first.`;
}

function planCopies(flow: Flow, sources: WorkflowNode[]): Copy[] {
  const claimName = nameClaimer(flow.nodes.map(({ name }) => name));
  const claimId = idClaimer(flow.nodes);
  return sources.map((source) => ({ source, id: claimId(source.id, source.type), name: claimName(source.name) }));
}

/** How far the `sources` must move together to reach the nearest free spot at or below `at`. */
function offsetToFreeSpot(flow: Flow, fragment: Fragment, sources: WorkflowNode[], at: Point): Point {
  const bounds = boundsOfNodes(fragment, sources);
  const spot = freeSpot(flow, { ...bounds, x: at.x, y: at.y }, { avoidGroups: true });
  return { x: spot.x - bounds.x, y: spot.y - bounds.y };
}

/** Pastes copies with unique names, at or below `at`. Every reference keeps its meaning. */
export function pasteFragment(workflow: Workflow, fragment: Fragment, at: Point, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  // A flow has only one Start, so a second one is not pasted.
  const hasStart = flow.nodes.some(isStart);
  const sources = hasStart ? fragment.nodes.filter((node) => !isStart(node)) : fragment.nodes;
  if (sources.length === 0) return workflow;
  const refusal = flowId === undefined ? undefined : hookRefusal(fragment);
  if (refusal) throw new UserError('invalid', refusal);

  // Every new id and name is chosen first, because the copies refer to each other.
  const copies = planCopies(flow, sources);
  const nodeIds: NewIds = new Map(copies.map(({ source, id }) => [source.id, id]));
  const { result: withInputs, renames: renamesOfInputs } = importInputsAndFiles(workflow, fragment);
  const renames: NewNames = new Map([
    ...copies.map(({ source, name }) => [`steps.${source.name}`, name] as const),
    ...renamesOfUncopiedSteps(flow, flowId, fragment, copies),
    ...renamesOfInputs,
  ]);
  const { result: withSubFlows, flowIds } = importSubFlows(withInputs, fragment, renames);
  const renameVariables = variableRenamer(workflow, fragment, renames);

  const offset = offsetToFreeSpot(flow, fragment, sources, at);
  const nodes = copies.map(({ source, id, name }) => {
    const copy = { ...withNewReferences(source, renameVariables, flowIds), id, name };
    const group = groupOf(fragment, source);
    // A member's position is relative to its group, so it needs no offset.
    if (group) return { ...copy, parentId: nodeIds.get(group.id) };
    const { x, y } = positionOf(copy);
    return placedIn(copy, { x: x + offset.x, y: y + offset.y });
  });
  const withHooks = importHooks(withSubFlows, fragment, nodeIds, renameVariables);
  return importWires(addNodes(withHooks, nodes, flowId), fragment, nodeIds, flowId);
}
