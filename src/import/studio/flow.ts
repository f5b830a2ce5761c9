import type { Connection, Flow } from '../../workflow/document.ts';
import { KINDS, type KindName } from '../../workflow/kinds/index.ts';
import { OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import {
  isEnd,
  isGroup,
  isKnown,
  isStart,
  isStep,
  type NodeOf,
  portsOf,
  takesInput,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { addAnswerSwitches } from '../answer-switches.ts';
import { repairIdentity } from '../identity.ts';
import { newWire, nodeFieldsMaker } from '../new-parts.ts';
import { positionOf } from '../port-names.ts';
import { type PortNameRules, repairPorts } from '../ports.ts';
import { type Log, quoted, setAside } from '../report.ts';

/** Studio allowed any port name, so a name that is neither a position nor an id is guessed. */
const PORTS: PortNameRules = { areNamesPositions: arePortsPositions, guessesUnknownNames: true };

/**
 * In Studio, the port `branch-0` means a step's first choice. A port may also be the id of a choice, so this decides
 * for all of a step's wires together. Positions win if both readings fit, or if neither does.
 */
function arePortsPositions(choiceIds: Set<string>, ports: string[]): boolean {
  function isValidPosition(port: string): boolean {
    const position = positionOf(port);
    return position !== undefined && position < choiceIds.size;
  }
  if (ports.every(isValidPosition)) return true;
  const areAllIds = ports.every((port) => choiceIds.has(port));
  return !areAllIds;
}

export function repairLinks(flow: Flow, log: Log): void {
  repairIdentity(flow, log, { wantedName });
  addAnswerSwitches(flow, log, { byOptionId: true });
  const nodes = new Map(flow.nodes.map((node) => [node.id, node]));
  for (const wire of flow.connections) noteLooseEnd(wire, nodes, log);
  repairPorts(flow, log, PORTS);
  addStartAndEnd(flow, log);
  tidyNodes(flow, log);
}

/** Studio kept a rename in `data.name`, except where the kind has a name of its own there, as a skill does. */
function wantedName(node: WorkflowNode): string {
  const { name }: Record<string, unknown> = node.data;
  if (!isKnown(node) || 'name' in KINDS[node.type].schema.properties) return node.name;
  return typeof name === 'string' && name.trim() !== '' ? name : node.name;
}

function noteLooseEnd(wire: Connection, nodes: Map<string, WorkflowNode>, log: Log): void {
  const from = nodes.get(wire.from);
  const to = nodes.get(wire.to);
  let fault: string;
  if (!from || !to) fault = `names the step ${quoted(from ? wire.to : wire.from)}, which does not exist`;
  else if (!takesInput(to)) fault = `ends at ${quoted(to.name)}, which takes no wire`;
  else if (isEnd(from) || isGroup(from)) fault = 'leaves a node that has no output';
  else return;
  const node = from ?? to;
  const nodeLog = node ? log.on(node) : log;
  nodeLog.note('WIRE_LEFT_LOOSE', `The wire ${quoted(wire.id)} ${fault}. It is kept as a problem.`);
}

/** The first format had no start or end: a run began at the steps that nothing led to. */
function addStartAndEnd(flow: Flow, log: Log): void {
  if (flow.nodes.some((node) => isStart(node) || isEnd(node))) return;
  const steps = flow.nodes.filter(isStep);
  if (steps.length === 0) return;
  const withOutgoing = new Set(flow.connections.map(({ from }) => from));
  const lastSteps = steps.filter(({ id }) => !withOutgoing.has(id));
  const newNodeFields = nodeFieldsMaker(flow);
  const start: WorkflowNode = { ...newNodeFields('start'), type: 'start', data: {} };
  const end: WorkflowNode = { ...newNodeFields('end'), type: 'end', data: {} };
  for (const { id } of firstStepsOf(steps, flow, withOutgoing))
    flow.connections.push(newWire(start.id, OUTPUT_PORT, id));
  for (const step of lastSteps) {
    for (const port of portsOf(step)) flow.connections.push(newWire(step.id, port.id, end.id));
  }
  log.note('START_AND_END_ADDED', 'The flow had neither a start nor an end. They were added around its steps.');
  flow.nodes = [...flow.nodes, start, end];
}

/** The wired steps that nothing leads to. If there are none, as in a loop, it is the first listed step. */
function firstStepsOf(steps: WorkflowNode[], { connections }: Flow, withOutgoing: Set<string>): WorkflowNode[] {
  const withIncoming = new Set(connections.map(({ to }) => to));
  const roots = steps.filter(({ id }) => !withIncoming.has(id) && withOutgoing.has(id));
  return roots.length > 0 ? roots : steps.slice(0, 1);
}

function tidyNodes({ nodes }: Flow, log: Log): void {
  const groups = new Set(nodes.filter(isGroup).map(({ id }) => id));
  for (const node of nodes) {
    if (node.parentId && !groups.has(node.parentId)) {
      const message = `Its group ${quoted(node.parentId)} does not exist, so it is now in no group.`;
      log.on(node).note('GROUP_MISSING', message);
      setAside(node, 'parentId', node.parentId);
      delete node.parentId;
    }
    if (isKnown(node)) tidyKind(node, log);
  }
}

const TIDIERS: { [Name in KindName]?: (node: NodeOf<Name>, log: Log) => void } = { switch: moveDefaultLast };
const tidyKind = <Name extends KindName>(node: NodeOf<Name>, log: Log): void => TIDIERS[node.type]?.(node, log);

/** This must run after the ports are repaired, because a wire that still named a position would change its branch. */
function moveDefaultLast(node: NodeOf<'switch'>, log: Log): void {
  const { branches } = node.data;
  const sorted = branches.toSorted((a, b) => Number(a.isDefault ?? false) - Number(b.isDefault ?? false));
  if (sorted.every((branch, index) => branch === branches[index])) return;
  node.data.branches = sorted;
  log.on(node).note('SWITCH_DEFAULT_MOVED', 'The default branch is now the last. Every wire stayed with its branch.');
}
