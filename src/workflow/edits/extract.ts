import type { Connection, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { groupOf, nodeOf } from '../flows.ts';
import { boundsOf, CARD, rectOf } from '../geometry.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { nameClaimer, newId } from '../names.ts';
import { isEnd, isStart, isStep, kindOf, mapNodeText, textsOf, titleOf, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP } from '../placement.ts';
import { findVariables, replaceVariables } from '../variables.ts';
import { placedIn } from './arrange.ts';
import { addSubFlow, editFlow } from './flow.ts';
import { copyFragment, type Fragment } from './fragments.ts';
import { addNodes, createNode, removeNodes } from './nodes.ts';
import { createWire } from './wires.ts';

function refuse(message: string): never {
  throw new UserError('invalid', message);
}

function assertMovable(workflow: Workflow, { nodes }: Fragment): void {
  const names = new Set(nodes.map(({ name }) => name));
  for (const node of nodes) {
    const { mainFlowOnly, title } = kindOf(node);
    if (isStart(node) || isEnd(node) || mainFlowOnly)
      refuse(`"${titleOf(node)}" (${title}) cannot move into a sub-flow. Leave it out of the selection.`);
    if (workflow.mcpHooks?.some(({ when }) => when.nodeId === node.id))
      refuse(`"${titleOf(node)}" has a hook, and hooks do not fire inside a sub-flow. Move the hook first.`);
    const outside = textsOf(node)
      .flatMap(findVariables)
      .find(({ scope, name }) => scope === 'steps' && !names.has(name));
    if (outside) refuse(`"${titleOf(node)}" uses ${outside.raw}, which a sub-flow cannot see. Select that step too.`);
  }
}

/** The fragment with a start and an end of its own. */
function closed(fragment: Fragment, entry: WorkflowNode, exits: Connection[]): Fragment {
  const bounds = boundsOf(fragment.nodes.map((node) => rectOf(fragment, node)));
  const { y } = rectOf(fragment, entry);
  const claim = nameClaimer(fragment.nodes.map(({ name }) => name));
  const start = {
    ...createNode('start', { x: bounds.x - CARD.terminalWidth - STEP_GAP.x, y }, { label: 'Start' }),
    name: claim('start'),
  };
  const end = {
    ...createNode('end', { x: bounds.x + bounds.width + STEP_GAP.x, y }, { label: 'End' }),
    name: claim('end'),
  };
  const first = createWire({ from: start.id, fromPort: OUTPUT_PORT, to: entry.id });
  const last = exits.map(({ from, fromPort }) => createWire({ from, fromPort, to: end.id }));
  return { nodes: [start, ...fragment.nodes, end], connections: [first, ...fragment.connections, ...last] };
}

/** Moves steps of the main flow into a new sub-flow, and leaves one step, added last, that runs it. */
export function extractSubFlow(workflow: Workflow, nodeIds: ReadonlySet<string>): Workflow {
  const fragment = copyFragment(workflow, nodeIds);
  assertMovable(workflow, fragment);
  const ids = new Set(fragment.nodes.map(({ id }) => id));
  const entries = workflow.connections.filter(({ from, to }) => !ids.has(from) && ids.has(to));
  const exits = workflow.connections.filter(({ from, to }) => ids.has(from) && !ids.has(to));
  if (new Set(entries.map(({ to }) => to)).size > 1)
    refuse('A sub-flow has one way in, and wires enter this selection at several steps. Select steps with one entry.');
  if (new Set(exits.map(({ to }) => to)).size > 1)
    refuse('A sub-flow has one way out, and this selection leads to several steps. Select up to where its paths meet.');
  const steps = fragment.nodes.filter(isStep);
  const isEntry = ({ id }: WorkflowNode): boolean =>
    entries[0] ? entries[0].to === id : !fragment.connections.some(({ to }) => to === id);
  const entry = steps.find(isEntry) ?? steps[0] ?? refuse('Select at least one step to move into a sub-flow.');

  const flowId = newId('flow');
  const rest = removeNodes(addSubFlow(workflow, flowId, entry.name, closed(fragment, entry, exits)), ids);
  const group = groupOf(workflow, nodeOf(workflow, entry.id));
  const spot = freeSpot(rest, rectOf(fragment, entry));
  const caller = placedIn(
    createNode('subAgentFlow', spot, { subAgentFlowId: flowId }),
    spot,
    group && !ids.has(group.id) ? group : undefined,
  );
  const added = addNodes(rest, [{ ...caller, name: `${entry.name}-flow` }]);

  const moved = new Set(steps.map(({ name }) => `steps.${name}`));
  const result = `{{steps.${nodeOf(added, caller.id).name}}}`;
  const follow = (text: string): string => replaceVariables(text, ({ path, raw }) => (moved.has(path) ? result : raw));
  return editFlow(added, undefined, ({ nodes, connections }) => ({
    nodes: nodes.map((node) => mapNodeText(node, follow, true)),
    connections: [
      ...connections,
      ...entries.map((wire) => ({ ...wire, to: caller.id })),
      ...exits.slice(0, 1).map((wire) => ({ ...wire, from: caller.id, fromPort: OUTPUT_PORT })),
    ],
  }));
}
