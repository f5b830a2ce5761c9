import { WorkflowSchema } from '../workflow/document.ts';
import { isKindName, KINDS } from '../workflow/kinds/index.ts';
import { NodeSchema } from '../workflow/node.ts';
import { isRecord, listOf } from '../workflow/values.ts';
import { type Coerce, conform, type FieldSchema, recordsIn, toNumber, withKeyRenamed } from './conform.ts';
import { assertNodeCount } from './refusal.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

const { subAgentFlows: SUB_FLOWS, ...MAIN_FIELDS } = WorkflowSchema.properties;
const MAIN_FLOW: FieldSchema = { ...WorkflowSchema, properties: MAIN_FIELDS };
const SUB_FLOW_LIST: FieldSchema = { properties: { subAgentFlows: { type: 'array', items: { required: ['nodes'] } } } };

/** React Flow's names, which agents and other tools write. */
const WIRE_KEYS = Object.entries({ source: 'from', target: 'to', sourceHandle: 'fromPort', targetHandle: 'toPort' });

export type TypedNode = Fields & { type: string; data: Fields };

/** What depends on who wrote the file. */
interface Upgrades {
  /** Updates a node's kind and fields to the current format, in place. */
  upgradeNode(node: TypedNode, log: Log): void;
  coerce?: Coerce;
}

/** The first pass: makes each part match its schema, in place. Returns the nodes that still need a position. */
export function shapeDocument(
  document: Fields,
  fileName: string | undefined,
  log: Log,
  upgrades: Upgrades,
): Set<object> {
  const { coerce } = upgrades;
  // The nodes are counted before any work is spent on them, so the list of sub-flows is repaired first.
  conform(document, SUB_FLOW_LIST, log, coerce);
  const subFlows = recordsIn(document, 'subAgentFlows', log, coerce);
  const nodeCount = [document, ...subFlows].reduce((sum, { nodes }) => sum + listOf(nodes).length, 0);
  assertNodeCount(nodeCount);
  addMissingIdentity(document, fileName, log);

  const unplaced = new Set<object>();
  const shapeFlow = (flow: Fields, shape: FieldSchema, flowLog: Log): void => {
    convertEdges(flow, flowLog);
    conform(flow, shape, flowLog, coerce);
    for (const node of recordsIn(flow, 'nodes', flowLog, coerce)) {
      const nodeLog = flowLog.on(node);
      if (document.autoLayout === true) {
        delete node.position;
      } else {
        const hasOwnPosition = repairPosition(node, nodeLog);
        if (!hasOwnPosition) unplaced.add(node);
      }
      shapeNode(node, nodeLog, upgrades);
    }
  };
  shapeFlow(document, MAIN_FLOW, log);
  for (const flow of subFlows) shapeFlow(flow, SUB_FLOWS.items, log.inFlow(flow));
  return unplaced;
}

function shapeNode(node: Fields, log: Log, { upgradeNode, coerce }: Upgrades): void {
  // `repairNames` gives it a name and reports that, so `conform` must not report it as missing too.
  node.name ??= '';
  conform(node, NodeSchema, log, coerce);
  if (!isTyped(node)) return;
  upgradeNode(node, log);
  if (isKindName(node.type)) conform(node.data, KINDS[node.type].schema, log, coerce);
}

const isTyped = (node: Fields): node is TypedNode => typeof node.type === 'string' && isRecord(node.data);

function addMissingIdentity(document: Fields, fileName: string | undefined, log: Log): void {
  const stem = fileName?.split(/[\\/]/).at(-1)?.split('.')[0];
  setIfMissing(document, 'name', stem || 'workflow', log);
  setIfMissing(document, 'id', typeof document.name === 'string' ? document.name : 'workflow', log);
  setIfMissing(document, 'version', '1.0.0', log);
}

function setIfMissing(document: Fields, key: string, value: string, log: Log): void {
  if (document[key] != null) return;
  document[key] = value;
  log.note('FIELD_ADDED', `The workflow had no "${key}", which is now ${quoted(value)}.`);
}

/** Turns React Flow edges, under `edges` or among the `connections`, into connections. */
function convertEdges(flow: Fields, log: Log): void {
  const key = flow.connections == null && Array.isArray(flow.edges) ? 'edges' : 'connections';
  const wires = flow[key];
  if (!Array.isArray(wires)) return;
  const needsConversion = key === 'edges' || wires.some(isReactFlowEdge);
  if (!needsConversion) return;
  delete flow[key];
  flow.connections = wires.map((wire) => (isReactFlowEdge(wire) ? toWire(wire) : wire));
  log.note('EDGES_CONVERTED', 'Wires written as React Flow edges are now connections.');
}

const isReactFlowEdge = (wire: unknown): wire is Fields => isRecord(wire) && 'source' in wire && !('from' in wire);

function toWire(edge: Fields): Fields {
  let wire = edge;
  for (const [theirKey, ourKey] of WIRE_KEYS) {
    if (!(ourKey in wire)) wire = withKeyRenamed(wire, theirKey, ourKey);
  }
  return wire;
}

/** Turns the node's position into `x` and `y`. If it has no usable one, gives it a placeholder and returns false. */
function repairPosition(node: Fields, log: Log): boolean {
  const { position } = node;
  const point = Array.isArray(position) && position.length === 2 ? { x: position[0], y: position[1] } : position;
  if (isRecord(point) && toNumber(point.x) !== undefined && toNumber(point.y) !== undefined) {
    node.position = point;
    if (point !== position) log.note('VALUE_CONVERTED', 'The position was a list and is now "x" and "y".');
    return true;
  }
  if (position != null) {
    setAside(node, 'position', position);
    log.note('VALUE_SET_ASIDE', `"position" cannot be ${quoted(position)}, which is kept in "originalValues".`);
  }
  node.position = { x: 0, y: 0 };
  return false;
}
