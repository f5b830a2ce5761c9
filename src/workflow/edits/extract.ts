import type { Connection, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { groupOf, nodeOf } from '../flows.ts';
import { boundsOf, CARD, rectOf } from '../geometry.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { nameClaimer, newId } from '../names.ts';
import {
  commandOf,
  isEnd,
  isStart,
  isStep,
  kindOf,
  mapNodeText,
  portsOf,
  textsOf,
  titleOf,
  type WorkflowNode,
} from '../node.ts';
import { freeSpot, STEP_GAP } from '../placement.ts';
import { referencesIn } from '../references.ts';
import { findVariables, replaceVariables, stepPath, type Variable, withPath } from '../variables.ts';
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
  const { fieldOf, isOurs } = referencesIn(workflow, workflow);
  const stepUses = (texts: string[]): Variable[] =>
    texts.flatMap(findVariables).filter((one) => one.scope === 'steps' && (!one.afterDollar || isOurs(one)));
  const staying = workflow.nodes.filter(({ name }) => !names.has(name)).flatMap(textsOf);
  const field = stepUses(staying).find((one) => names.has(one.name) && one.field !== undefined);
  if (field)
    refuse(`A step outside the selection uses ${field.raw}, which it could no longer see. Select that step too.`);
  for (const node of nodes) {
    const { mainFlowOnly, title } = kindOf(node);
    if (isStart(node) || isEnd(node) || mainFlowOnly)
      refuse(`"${titleOf(node)}" (${title}) cannot move into a sub-flow. Leave it out of the selection.`);
    if (workflow.mcpHooks?.some(({ when }) => when.nodeId === node.id))
      refuse(`"${titleOf(node)}" has a hook, and hooks do not fire inside a sub-flow. Move the hook first.`);
    if (commandOf(node)?.required)
      refuse(
        `"${titleOf(node)}" is required, which Runsheet cannot enforce in a sub-flow. Leave it out of the selection.`,
      );
    const outside = stepUses(textsOf(node)).find((one) => !names.has(one.name) && !fieldOf(one)?.inBody);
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
  const roles = new Set(
    exits.map(({ from, fromPort }) => portsOf(nodeOf(workflow, from)).find(({ id }) => id === fromPort)?.role),
  );
  if (roles.has('each')) refuse('A for-each cannot be parted from its body. Select the body too.');
  if (roles.has('failure') && roles.size === 1)
    refuse('This selection is left only when a step fails, and a sub-flow would always go on. Select that path too.');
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
  const result = stepPath(nodeOf(added, caller.id).name);
  const follow = (text: string): string =>
    replaceVariables(text, (one) => (moved.has(one.path) ? withPath(one, result) : one.raw));
  return editFlow(added, undefined, ({ nodes, connections }) => ({
    nodes: nodes.map((node) => mapNodeText(node, follow, true)),
    connections: [
      ...connections,
      ...entries.map((wire) => ({ ...wire, to: caller.id })),
      ...exits.slice(0, 1).map((wire) => ({ ...wire, from: caller.id, fromPort: OUTPUT_PORT })),
    ],
  }));
}
